package org.skybridge.bridge.compile;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.Commands;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.ErrorList;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.YamlMap;
import org.skybridge.internal.yaml.YamlValue;

/** One reading of a gateway file and of the tables that it names. It opens no link and changes nothing. */
public final class Compilation {
    public static final List<String> KEYS =
            List.of("version", "sealed", "links", "types", "routes", "max_age", "commands");
    private static final String TRANSLATE = "translate";

    static final int MAX_RULES = 10_000;
    static final int MAX_COMMANDS = 256;
    private static final List<String> ROUTE_KEYS =
            Stream.concat(TopicRoute.KEYS.stream(), Stream.of(Px4Route.KEY)).toList();

    private static final Pattern END_MARK = Pattern.compile("\\.\\.\\.(\\s.*)?");

    private final Links running;
    private final Map<String, String> environment;
    private final FileSnapshot files;
    private final Sections sections;
    private final ErrorList problems = new ErrorList();
    private final Map<Path, List<Px4Topic>> tables = new HashMap<>();

    public Compilation(Links running, Map<String, String> environment, FileSnapshot files) {
        this(running, environment, files, new Sections());
    }

    public Compilation(Links running, Map<String, String> environment, FileSnapshot files, Sections sections) {
        this.sections = sections;
        this.running = running;
        this.environment = environment;
        this.files = files;
    }

    /** The top keys. Refused if the source is not a YAML map. */
    public YamlMap open(ConfigSource source) {
        Optional<YamlMap> top = source.parse(files, problems).flatMap(YamlValue::fields);
        if (top.isEmpty()) {
            problems.refuseIfAny();
        }
        requireEndMarkIfSealed(source, top.orElseThrow());
        return top.orElseThrow();
    }

    /** YAML's own mark for the end of a document is the only proof that a file's writer got that far. */
    private void requireEndMarkIfSealed(ConfigSource source, YamlMap top) {
        boolean sealed = top.get("sealed", text -> Scalars.either(text, "sealed", "true", "false"))
                .orElse(false);
        if (sealed
                && source instanceof ConfigSource.File file
                && files.read(file.path()).lines().noneMatch(END_MARK.asMatchPredicate())) {
            top.report("sealed", "the file may be cut short: a sealed file ends with a line of three dots");
            problems.refuseIfAny();
        }
    }

    /** Reads PX4's table alone. Refused with all of its errors. */
    public List<Px4Topic> px4Table(YamlMap top) {
        List<Px4Topic> topics = Px4Topic.readTable(top);
        problems.refuseIfAny();
        return topics;
    }

    /** The keys, protocols and schemes that the file uses, and {@code translate} if it may know definitions. */
    public Set<String> features(YamlMap top) {
        Set<String> words = new LinkedHashSet<>();
        top.all().forEach(field -> words.add(field.name()));
        for (YamlMap.Field link :
                top.get("links").flatMap(YamlValue::fields).map(YamlMap::all).orElse(List.of())) {
            for (YamlMap.Field field : link.value().fields().map(YamlMap::all).orElse(List.of())) {
                words.add(field.name());
                if (field.name().equals("protocol") || field.name().equals("at")) {
                    field.value().items().forEach(item -> item.as(text -> words.add(text.split(":", 2)[0])));
                }
            }
        }
        if (words.contains("types")
                || !environment.getOrDefault("AMENT_PREFIX_PATH", "").isBlank()) {
            words.add(TRANSLATE);
        }
        return words;
    }

    /** Refused with all of the errors. */
    public Configuration gateway(YamlMap top) {
        refuseOtherFormats(top);
        // Wherever definitions are known, layouts are compared with no setting.
        if (!top.has(TRANSLATE)
                && sections.keys().contains(TRANSLATE)
                && features(top).contains(TRANSLATE)) {
            top.override(open(new ConfigSource.Text(TRANSLATE + ": []")));
        }
        // Such keys hold anchors for the rest of the file.
        top.ignore("x-");
        top.allow(Stream.concat(KEYS.stream(), sections.keys().stream()).toList());
        int domain = Plan.domainIn(environment);
        LinkTable links = new LinkTable(running, domain);
        Optional<YamlMap> linkFields = top.require("links").flatMap(YamlValue::fields);
        linkFields.ifPresent(links::read);
        List<Path> typeEntries = typeFolders(top);
        var typeFolders = new Configuration.Folders(
                typeEntries.stream()
                        .filter(entry -> !DialectFiles.isAllThatIsIn(entry))
                        .toList(),
                links.typeFolders);
        links.readMessages(typeEntries, problem -> top.report("types", problem));
        long maxAgeNs = top.get("max_age", text -> Quantities.durationNs("max_age", text))
                .orElse(Rule.Limits.DEFAULT.maxAgeNs());
        Commands commands = top.get("commands").map(Compilation::commands).orElse(Commands.DEFAULT);
        List<RouteEntry> routes = top.get("routes")
                .filter(list -> linkFields.isPresent())
                .map(list -> routes(list, links, maxAgeNs))
                .orElse(List.of());
        Map<String, Runnable> changes = sections.read(top, files);
        problems.refuseIfAny();
        TopicRoute.checkDenials(routes);
        problems.refuseIfAny();
        List<Rule> defaultRules = top.has("routes") ? List.of() : DefaultRoutes.between(links, maxAgeNs);
        return new Configuration(links.specs(), routes, defaultRules, typeFolders, domain, commands, changes);
    }

    private static Commands commands(YamlValue list) {
        if (list.items().size() > MAX_COMMANDS) {
            list.report("'commands' lists at most " + MAX_COMMANDS + " names; use wildcards");
        }
        return new Commands(list.items().stream()
                .flatMap(item -> item.as(Scalars::command).stream())
                .toList());
    }

    private void refuseOtherFormats(YamlMap top) {
        if (Px4Topic.isTable(top)) {
            top.map().report("this is PX4's topic table; name it in a gateway file, in a route with 'dds_topics'");
            problems.refuseIfAny();
        }
        if (top.get("version").filter(version -> !version.isOneOf("1")).isPresent()) {
            top.report("version", "this gateway reads files of version 1");
            problems.refuseIfAny();
        }
    }

    /** The {@code types} of the file, or of one link. */
    static List<Path> typeFolders(YamlMap fields) {
        return fields.get("types").stream()
                .flatMap(types -> types.items().stream())
                .flatMap(item -> item.as(path -> folder(item.resolve(path))).stream())
                .toList();
    }

    private static Path folder(Path path) {
        if (!Files.isDirectory(path) && DialectFiles.in(path).isEmpty()) {
            throw new RefusedException(path + " is not a folder");
        }
        return path;
    }

    private List<RouteEntry> routes(YamlValue list, LinkTable links, long maxAgeNs) {
        if (list.isBlank()) {
            list.report("'routes' has no value; write 'routes: []' to let nothing cross,"
                    + " or leave the key out for default routing");
            return List.of();
        }
        List<RouteEntry> routes = new ArrayList<>();
        long rules = 0;
        for (YamlValue entry : list.list()) {
            Optional<RouteEntry> route = entry.fields().map(fields -> route(fields, links, maxAgeNs));
            route.ifPresent(routes::add);
            rules += route.map(RouteEntry::size).orElse(0L);
            if (rules > MAX_RULES) {
                entry.report("the routes come to more than " + MAX_RULES + " rules; use wildcards");
                break;
            }
        }
        return routes;
    }

    private RouteEntry route(YamlMap fields, LinkTable links, long maxAgeNs) {
        if (fields.has(Px4Route.KEY) || (!fields.has("from") && (fields.has("device") || fields.has("ros")))) {
            fields.allow(Px4Route.KEYS);
            return Px4Route.read(fields, links, maxAgeNs, file -> tables.computeIfAbsent(file, this::readTable));
        }
        if (MessageRoute.isOne(fields, links)) {
            return MessageRoute.read(fields, links, maxAgeNs);
        }
        fields.allow(ROUTE_KEYS);
        return TopicRoute.read(fields, links, maxAgeNs);
    }

    private List<Px4Topic> readTable(Path file) {
        return new ConfigSource.File(file)
                .parse(files, problems)
                .flatMap(YamlValue::fields)
                .map(Px4Topic::readTable)
                .orElse(List.of());
    }
}
