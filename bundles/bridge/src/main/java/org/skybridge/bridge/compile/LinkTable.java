package org.skybridge.bridge.compile;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.yaml.YamlMap;
import org.skybridge.internal.yaml.YamlValue;

/** The file's {@code links}. */
final class LinkTable {
    static final List<String> KEYS = List.of("protocol", "at", "domain", "namespace", "types");

    private static final int MAX_LINKS = 64;
    private static final Pattern NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_-]{0,31}");
    private static final Pattern RELATIVE_PATH = Pattern.compile("(?:~|\\.\\.?)/");

    /** They are no part of a link's spec, so that a change of them disturbs no session. */
    final Map<String, List<Path>> typeFolders = new LinkedHashMap<>();

    private final Links running;
    private final int defaultDomain;
    private final Map<String, ProtocolInfo> installed = new HashMap<>();
    private final List<LinkSpec> specs = new ArrayList<>();
    // Includes links with errors, so that their routes add no more.
    private final Set<String> names = new HashSet<>(Set.of(TopicId.LOCAL));
    private final Map<String, ProtocolInfo> protocolByLink = new HashMap<>();
    private final Map<String, String> linkByClaim = new HashMap<>();

    private final Map<String, Protocol.Messages> messagesByProtocol = new HashMap<>();

    LinkTable(Links running, int defaultDomain) {
        this.running = running;
        this.defaultDomain = defaultDomain;
        running.protocols().forEach(protocol -> installed.put(protocol.name(), protocol));
    }

    void read(YamlMap links) {
        if (links.all().size() > MAX_LINKS) {
            links.map().report("a gateway has at most " + MAX_LINKS + " links");
        }
        for (YamlMap.Field link : links.all()) {
            if (link.name().equalsIgnoreCase(TopicId.LOCAL)) {
                link.key().report("the name 'local' is reserved for deployed bundles");
            } else if (!NAME.matcher(link.name()).matches()) {
                link.key().report("a link's name is a letter, then up to 31 letters, digits, _ or -");
            }
            names.add(link.name());
            link.value().fields().ifPresent(fields -> readLink(link.name(), fields));
        }
    }

    /** The links. If several find their peers by domain, each is pinned to one, so that two never join the same domain. */
    List<LinkSpec> specs() {
        if (specs.stream().filter(spec -> spec.at().isEmpty()).count() < 2) {
            return specs;
        }
        return specs.stream()
                .map(spec -> spec.at().isEmpty() && spec.domain() == null
                        ? new LinkSpec(
                                spec.name(),
                                spec.protocol(),
                                spec.at(),
                                defaultDomain,
                                spec.namespace(),
                                spec.options())
                        : spec)
                .toList();
    }

    /** Finds the messages of the links that forward frames, and adds to those links the options that say which they are. */
    void readMessages(List<Path> typeEntries, Consumer<String> onProblem) {
        specs.replaceAll(spec -> {
            if (!has(spec.name(), ProtocolInfo.Trait.FORWARDS_FRAMES)) {
                return spec;
            }
            Map<String, String> options = new HashMap<>(spec.options());
            options.putAll(messagesByProtocol
                    .computeIfAbsent(spec.protocol(), protocol -> {
                        try {
                            return running.protocol(protocol)
                                    .messages(typeEntries.stream()
                                            .flatMap(entry -> DialectFiles.in(entry).stream())
                                            .toList());
                        } catch (RefusedException e) {
                            onProblem.accept(String.valueOf(e.getMessage()));
                            return running.protocol(protocol).messages(List.of());
                        }
                    })
                    .options());
            return new LinkSpec(spec.name(), spec.protocol(), spec.at(), spec.domain(), spec.namespace(), options);
        });
    }

    String protocolOf(String link) {
        return Objects.requireNonNull(protocolByLink.get(link)).name();
    }

    Protocol.Messages messagesOf(String protocol) {
        return Objects.requireNonNull(messagesByProtocol.get(protocol));
    }

    /** Refuses a name that is no link's. */
    String known(String name) {
        if (!names.contains(name)) {
            throw new RefusedException(Words.unknown("link", name, names));
        }
        return name;
    }

    boolean has(String link, ProtocolInfo.Trait trait) {
        ProtocolInfo protocol = protocolByLink.get(link);
        return protocol != null && protocol.has(trait);
    }

    /** Whether the link's protocol is missing or unknown, which has been reported. */
    boolean lacksProtocol(String link) {
        return !link.equals(TopicId.LOCAL) && !protocolByLink.containsKey(link);
    }

    /** Whether the link serves devices, and no ROS nodes. */
    boolean servesOnlyDevices(String link) {
        return has(link, ProtocolInfo.Trait.SERVES_DEVICES) && !has(link, ProtocolInfo.Trait.REACHES_ROS);
    }

    /** Whether a sample can come in and go out by this link without returning to its source. */
    boolean joinsItself(String link) {
        return !protocolByLink.containsKey(link) || has(link, ProtocolInfo.Trait.SERVES_DEVICES);
    }

    private void readLink(String name, YamlMap fields) {
        ProtocolInfo protocol = fields.get("protocol", this::protocol).orElse(null);
        Set<String> keys = new HashSet<>(KEYS);
        (protocol == null ? installed.values() : List.of(protocol)).forEach(p -> keys.addAll(p.options()));
        fields.allow(keys);
        fields.require("protocol");
        Optional<Integer> domain = fields.get("domain", text -> Scalars.integer(text, "domain", 0, Topic.MAX_DOMAIN));
        String namespace = fields.get("namespace", Scalars::namespace).orElse("");
        List<Path> folders = Compilation.typeFolders(fields);
        if (!folders.isEmpty()) {
            typeFolders.put(name, folders);
        }
        if (protocol == null) {
            return;
        }
        protocolByLink.put(name, protocol);
        // The nodes on a link that reaches ROS also find each other there, under their own names.
        if (!namespace.isEmpty() && !servesOnlyDevices(name)) {
            fields.report("namespace", protocol.name() + " takes no namespace; rename topics in a route, with 'as'");
        }
        List<LinkUri> at = List.of();
        if (!protocol.has(ProtocolInfo.Trait.OWN_SOCKETS)) {
            at = fields.require("at")
                    .map(value -> value.oneOrMore(text -> address(name, protocol, value, text)))
                    .orElse(List.of());
        } else {
            fields.report("at", "a " + protocol.name() + " link has no 'at'; it finds its peers by 'domain'");
            if (domain.isPresent() || !fields.has("domain")) {
                claimDomain(name, protocol, domain.orElse(defaultDomain), fields);
            }
        }
        specs.add(new LinkSpec(name, protocol.name(), at, domain.orElse(null), namespace, options(protocol, fields)));
    }

    private ProtocolInfo protocol(String text) {
        ProtocolInfo protocol = installed.getOrDefault(text, installed.get(text.toLowerCase(Locale.ROOT)));
        if (protocol == null) {
            throw new RefusedException(Words.unknown("protocol", text, installed.keySet()));
        }
        return protocol;
    }

    private void claimDomain(String name, ProtocolInfo protocol, int domain, YamlMap fields) {
        String other = linkByClaim.putIfAbsent(protocol.name() + " domain " + domain, name);
        if (other != null) {
            fields.get("domain").orElse(fields.map()).report("link '" + other + "' is already on domain " + domain);
        }
    }

    private LinkUri address(String name, ProtocolInfo protocol, YamlValue at, String text) {
        LinkUri written = LinkUri.parse(text);
        LinkUri uri = inUse(protocol, written, at).orElseGet(() -> {
            LinkUri resolved = withPathsResolved(written, at, key -> running.isPathParameter(written.scheme(), key));
            running.checkAddress(protocol.name(), resolved);
            return resolved;
        });
        String other = linkByClaim.putIfAbsent(uri.scheme() + ":" + endpoint(uri), name);
        if (other != null) {
            throw new RefusedException("link '" + other + "' is already at " + uri);
        }
        return uri;
    }

    private static LinkUri withPathsResolved(LinkUri uri, YamlValue at, Predicate<String> isPath) {
        Map<String, String> parameters = new HashMap<>(uri.parameters());
        parameters.replaceAll(
                (key, value) -> isPath.test(key) ? at.resolve(value).toString() : value);
        String target = uri.target();
        return new LinkUri(
                uri.scheme(),
                RELATIVE_PATH.matcher(target).lookingAt() ? at.resolve(target).toString() : target,
                parameters);
    }

    /**
     * The running address that was compiled from this one, if any. It stays valid while its transport's bundle is
     * stopped. The transport cannot be asked then, so its paths are the parameters that hold absolute paths.
     */
    private Optional<LinkUri> inUse(ProtocolInfo protocol, LinkUri written, YamlValue at) {
        return running.plan().links().stream()
                .filter(link -> link.protocol().equals(protocol.name()))
                .flatMap(link -> link.at().stream())
                .filter(used -> used.equals(withPathsResolved(
                        written,
                        at,
                        key -> used.parameters().getOrDefault(key, "").startsWith("/"))))
                .findFirst();
    }

    /** The canonical form of an address, so that two spellings of one port or socket count as the same. */
    private static String endpoint(LinkUri uri) {
        try {
            if (uri.target().startsWith("/")) {
                return new File(uri.target()).getCanonicalPath();
            }
            InetSocketAddress address = uri.hostAndPort();
            String host = address.getHostString().toLowerCase(Locale.ROOT);
            return (host.equals("localhost") ? "127.0.0.1" : host) + ":" + address.getPort();
        } catch (IOException | RefusedException ofAnotherForm) {
            return uri.target();
        }
    }

    private Map<String, String> options(ProtocolInfo protocol, YamlMap fields) {
        Map<String, String> options = new HashMap<>();
        for (YamlMap.Field field : fields.all()) {
            String key = field.name();
            YamlValue value = field.value();
            if (!protocol.options().contains(key)) {
                continue;
            }
            List<YamlValue> items = value.items();
            List<String> texts = items.stream()
                    .flatMap(item -> item
                            .as(text -> running.protocol(protocol.name()).isPathOption(key)
                                    ? value.resolve(text).toString()
                                    : text)
                            .stream())
                    .toList();
            if (texts.size() < items.size()) {
                continue;
            }
            String joined = String.join(";", texts);
            try {
                running.protocol(protocol.name()).checkOption(key, joined);
                // An empty list is checked too, so that a restriction which lists nothing does not admit all.
                if (!items.isEmpty()) {
                    options.put(key, joined);
                }
            } catch (RefusedException e) {
                value.report(String.valueOf(e.getMessage()));
            }
        }
        return options;
    }
}
