package org.skybridge.bridge.compile;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.yaml.YamlMap;
import org.skybridge.internal.yaml.YamlValue;

/**
 * A route between links that forward frames, as MAVLink's do. Its rules match a message as {@code PROTOCOL/NAME} or
 * {@code PROTOCOL/ID}.
 */
public record MessageRoute(
        List<TopicRoute.Hop> hops,
        List<TopicPattern> allowed,
        List<TopicPattern> denied,
        Rule.Limits limits,
        String place)
        implements RouteEntry {
    public static final List<String> KEYS = List.of("from", "to", "messages", "deny", "rate_limit", "max_age");
    private static final int MAX_ID = 0xFFFFFF;

    static boolean isOne(YamlMap fields, LinkTable links) {
        String[] names = links.specs().stream()
                .map(LinkSpec::name)
                .filter(name -> links.has(name, ProtocolInfo.Trait.FORWARDS_FRAMES))
                .toArray(String[]::new);
        return fields.has("messages")
                || Stream.of("from", "to")
                        .flatMap(key -> fields.get(key).stream())
                        .flatMap(value -> value.items().stream())
                        .anyMatch(name -> name.isOneOf(names));
    }

    static MessageRoute read(YamlMap fields, LinkTable links, long maxAgeNs) {
        fields.allow(KEYS);
        List<String> sources = linkNames(fields, "from", links);
        List<String> sinks = linkNames(fields, "to", links);
        List<TopicRoute.Hop> hops = sources.stream()
                .flatMap(from -> sinks.stream().map(to -> new TopicRoute.Hop(from, to)))
                .toList();
        Rule.Limits limits = new Rule.Limits(
                fields.get("rate_limit", Scalars::intervalNs).orElse(0L),
                fields.get("max_age", text -> Quantities.durationNs("max_age", text))
                        .orElse(maxAgeNs),
                0,
                null,
                null);
        if (hops.isEmpty()) {
            return new MessageRoute(hops, List.of(), List.of(), limits, "");
        }
        String protocol = links.protocolOf(sources.get(0));
        Protocol.Messages known = links.messagesOf(protocol);
        Optional<YamlValue> deny = fields.get("deny").filter(value -> !value.isOneOf("false", "no", "off"));
        boolean onlyDenies =
                deny.filter(value -> value.isOneOf("true", "yes", "on")).isPresent();
        boolean carries = !onlyDenies && (deny.isEmpty() || fields.has("messages"));
        if (!carries) {
            List.of("rate_limit", "max_age")
                    .forEach(key -> fields.report(key, "'" + key + "' has no effect on a route that only denies"));
        }
        List<String> named = fields.get("messages")
                .map(list -> list.oneOrMore(text -> message(text, known, limits.intervalNs() > 0)))
                .orElse(List.of("*"));
        List<String> denied = onlyDenies
                ? named
                : deny.map(list -> list.oneOrMore(text -> message(text, known, false)))
                        .orElse(List.of());
        return new MessageRoute(
                hops,
                patterns(protocol, carries ? named : List.of()),
                patterns(protocol, denied),
                limits,
                fields.map().place());
    }

    private static List<String> linkNames(YamlMap fields, String key, LinkTable links) {
        return fields.require(key).stream()
                .flatMap(names -> names
                        .oneOrMore(name -> {
                            if (!links.has(links.known(name), ProtocolInfo.Trait.FORWARDS_FRAMES)
                                    && !links.lacksProtocol(name)) {
                                throw new RefusedException("'" + name
                                        + "' carries topics, and MAVLink's messages cross only between mavlink links");
                            }
                            return name;
                        })
                        .stream())
                .filter(name -> !links.lacksProtocol(name))
                .distinct()
                .toList();
    }

    /** A name that matches no message is refused, since a misspelt denial would let through what it was to block. */
    private static String message(String text, Protocol.Messages known, boolean limited) {
        String name;
        if (text.matches("\\d.*")) {
            name = String.valueOf(Quantities.wholeNumber("a message's id", text, 0, MAX_ID));
        } else {
            name = known.names().contains(text) ? text : text.toUpperCase(Locale.ROOT);
            if (!name.matches("[\\w*]+") || known.names().stream().noneMatch(TopicPattern.parse(name)::matches)) {
                throw new RefusedException(
                        name.contains("*")
                                ? "'" + text + "' matches no message"
                                : Words.unknown("message", text, known.names()));
            }
        }
        if (limited && known.essential().contains(name)) {
            throw new RefusedException(
                    "a rate_limit never thins '" + text + "': commands, answers and transfers always cross whole");
        }
        return name;
    }

    private static List<TopicPattern> patterns(String protocol, List<String> names) {
        return names.stream()
                .map(name -> TopicPattern.parse(protocol + "/" + name.replace("**", "*")))
                .toList();
    }

    @Override
    public long size() {
        return (long) hops.size() * (allowed.size() + denied.size());
    }

    @Override
    public List<Rule> rules(Definitions definitions) {
        List<Rule> rules = new ArrayList<>();
        for (TopicRoute.Hop hop : hops) {
            denied.forEach(name -> rules.add(Rule.of(hop.from(), hop.to(), name, Rule.Kind.DENY, place)));
            allowed.forEach(
                    name -> rules.add(new Rule(hop.from(), hop.to(), name, name, "", Rule.Kind.ALLOW, limits, place)));
        }
        return rules;
    }
}
