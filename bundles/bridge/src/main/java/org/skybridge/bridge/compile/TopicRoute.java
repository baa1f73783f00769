package org.skybridge.bridge.compile;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Timing;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.yaml.YamlMap;
import org.skybridge.internal.yaml.YamlValue;

/** A route with {@code from} and {@code to}: a rule for each source, sink and topic. */
public record TopicRoute(
        List<Hop> hops,
        List<TopicPattern> allowed,
        List<Denial> denied,
        Optional<TopicPattern> as,
        String type,
        Rule.Limits limits,
        String place)
        implements RouteEntry {
    public static final List<String> KEYS =
            List.of("from", "to", "topic", "as", "type", "rate_limit", "max_age", "depth", "qos", "deny");
    public static final List<String> QOS_KEYS = List.of("reliability", "durability", "deadline", "liveliness", "lease");
    private static final List<String> CARRYING_KEYS = List.of("as", "type", "rate_limit", "max_age", "depth", "qos");

    record Hop(String from, String to) {}

    static TopicRoute read(YamlMap fields, LinkTable links, long maxAgeNs) {
        List<Hop> hops = hops(fields, links);
        Optional<YamlValue> deny = fields.get("deny").filter(value -> !value.isOneOf("false", "no", "off"));
        boolean deniesTopic =
                deny.filter(value -> value.isOneOf("true", "yes", "on")).isPresent();
        Optional<YamlValue> named = deny.isEmpty() || deniesTopic ? fields.require("topic") : fields.get("topic");
        List<TopicPattern> topics = patterns(named);
        List<Denial> denied = deniesTopic
                ? denials(named, Scalars::pattern, false)
                : denials(deny, TopicRoute::exception, named.isPresent());
        if (deniesTopic || (deny.isPresent() && !fields.has("topic"))) {
            CARRYING_KEYS.forEach(key -> fields.report(key, "'" + key + "' has no effect on a route that only denies"));
        }
        Rule.Limits limits = limits(fields, maxAgeNs);
        if (limits.intervalNs() > 0
                && topics.stream().anyMatch(topic -> topic.toString().contains("*"))) {
            hops.stream()
                    .map(Hop::to)
                    .filter(to -> links.has(to, ProtocolInfo.Trait.SERVES_DEVICES))
                    .forEach(to -> fields.report(
                            "rate_limit",
                            "a rate_limit towards the devices of '" + to
                                    + "' must name its topic; a wildcard could thin commands"));
        }
        return new TopicRoute(
                hops,
                deniesTopic ? List.of() : topics,
                denied,
                fields.get("as", text -> renaming(topics, Scalars.pattern(text))),
                fields.get("type", Scalars::type).orElse(""),
                limits,
                fields.map().place());
    }

    private static List<Hop> hops(YamlMap fields, LinkTable links) {
        List<String> sources = linkNames(fields.require("from"), links);
        List<String> sinks = linkNames(fields.require("to"), links);
        List<Hop> hops = sources.stream()
                .flatMap(from -> sinks.stream().map(to -> new Hop(from, to)))
                .filter(hop -> !hop.from().equals(hop.to()) || links.joinsItself(hop.to()))
                .toList();
        if (hops.isEmpty() && !sources.isEmpty() && !sinks.isEmpty()) {
            fields.report("to", "nothing can cross from '" + sinks.get(0) + "' to itself");
        }
        return hops;
    }

    private static List<String> linkNames(Optional<YamlValue> value, LinkTable links) {
        return value.stream()
                .flatMap(names -> names.oneOrMore(links::known).stream())
                .distinct()
                .toList();
    }

    private static List<TopicPattern> patterns(Optional<YamlValue> value) {
        return value.map(topics -> topics.oneOrMore(Scalars::pattern)).orElse(List.of());
    }

    private static List<Denial> denials(
            Optional<YamlValue> value, Function<String, TopicPattern> reader, boolean areExceptions) {
        return value.stream()
                .flatMap(list ->
                        list.oneOrMore(reader).stream().map(pattern -> new Denial(pattern, list, areExceptions)))
                .toList();
    }

    /** Reports each denial that can never match. One that stands for several pairs of links need fit only one. */
    static void checkDenials(List<RouteEntry> routes) {
        Map<Hop, List<TopicPattern>> allowed = new HashMap<>();
        for (RouteEntry route : routes) {
            for (Rule rule : route.rules(type -> Optional.empty())) {
                if (rule.kind() != Rule.Kind.DENY) {
                    allowed.computeIfAbsent(new Hop(rule.from(), rule.to()), hop -> new ArrayList<>())
                            .add(rule.topic());
                }
            }
        }
        for (RouteEntry entry : routes) {
            if (entry instanceof TopicRoute route && !route.denied.isEmpty() && !route.hops.isEmpty()) {
                List<TopicPattern> carried = route.hops.stream()
                        .flatMap(hop -> allowed.getOrDefault(hop, List.of()).stream())
                        .toList();
                route.denied.forEach(denial -> denial.check(carried));
            }
        }
    }

    /** A bare word may be a misspelt {@code true}, and taking it for a topic would allow what was to be denied. */
    private static TopicPattern exception(String text) {
        if (!text.contains("/") && !text.contains("*")) {
            throw new RefusedException("deny is true, false, or topics that have a / or *; not '" + text + "'");
        }
        return Scalars.pattern(text);
    }

    private static TopicPattern renaming(List<TopicPattern> topics, TopicPattern as) {
        if (topics.size() > 1) {
            throw new RefusedException("'as' renames one topic or pattern; give each its own route");
        }
        if (topics.size() == 1 && !as.hasWildcardsOf(topics.get(0))) {
            throw new RefusedException(
                    "'" + as + "' must have the same wildcards as '" + topics.get(0) + "', in the same order");
        }
        return as;
    }

    private static Rule.Limits limits(YamlMap fields, long maxAgeNs) {
        Optional<YamlMap> qos = fields.get("qos").flatMap(YamlValue::fields);
        qos.ifPresent(keys -> keys.allow(QOS_KEYS));
        return new Rule.Limits(
                fields.get("rate_limit", Scalars::intervalNs).orElse(0L),
                fields.get("max_age", text -> Quantities.durationNs("max_age", text))
                        .orElse(maxAgeNs),
                fields.get("depth", text -> Scalars.integer(text, "depth", 1, Qos.MAX_DEPTH))
                        .orElse(0),
                choice(qos, "reliability", "reliable", "best_effort"),
                choice(qos, "durability", "transient_local", "volatile"),
                new Timing(
                        duration(qos, "deadline"),
                        duration(qos, "lease"),
                        Boolean.TRUE.equals(choice(qos, "liveliness", "manual_by_topic", "automatic"))));
    }

    private static long duration(Optional<YamlMap> qos, String key) {
        return qos.flatMap(fields -> fields.get(key, text -> Quantities.durationNs(key, text)))
                .orElse(0L);
    }

    private static @Nullable Boolean choice(Optional<YamlMap> qos, String key, String yes, String no) {
        return qos.flatMap(fields -> fields.get(key, text -> Scalars.either(text, key, yes, no)))
                .orElse(null);
    }

    @Override
    public long size() {
        return (long) hops.size() * (allowed.size() + denied.size());
    }

    @Override
    public List<Rule> rules(Definitions definitions) {
        List<Rule> rules = new ArrayList<>();
        for (Hop hop : hops) {
            for (TopicPattern topic : denied.stream().flatMap(Denial::patterns).toList()) {
                rules.add(Rule.of(hop.from(), hop.to(), topic, Rule.Kind.DENY, place));
            }
            for (TopicPattern topic : allowed) {
                rules.add(
                        new Rule(hop.from(), hop.to(), topic, as.orElse(topic), type, Rule.Kind.ALLOW, limits, place));
            }
        }
        return rules;
    }
}
