package org.skybridge.bridge.compile;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.yaml.YamlMap;

/**
 * A route with {@code dds_topics}: PX4's table, in both directions.
 *
 * @param namespace goes before the names on the {@code ros} link
 * @param isClient whether the gateway plays the firmware's client, and not its agent
 */
public record Px4Route(
        List<Px4Topic> topics,
        String device,
        String ros,
        String namespace,
        boolean isClient,
        long maxAgeNs,
        String place)
        implements RouteEntry {
    static final String KEY = "dds_topics";
    public static final List<String> KEYS = List.of(KEY, "device", "ros", "namespace");

    private static final String COMMAND_SERVICE = "/**/fmu/vehicle_command";

    static Px4Route read(YamlMap fields, LinkTable links, long maxAgeNs, Function<Path, List<Px4Topic>> tables) {
        List<Px4Topic> topics = fields.require(
                        KEY, path -> tables.apply(fields.map().resolve(path)))
                .orElse(List.of());
        String device = fields.require("device", links::known).orElse("");
        String ros = fields.require("ros", links::known).orElse("");
        if (!ros.isEmpty() && ros.equals(device)) {
            fields.report("ros", "'device' and 'ros' are the same link");
        } else if (links.servesOnlyDevices(ros)) {
            fields.report("ros", "'" + ros + "' serves devices, so it belongs under 'device'");
        }
        String namespace = fields.get("namespace", Scalars::namespace).orElse("");
        if (namespace.contains("{")) {
            fields.report("namespace", "{key} belongs in the namespace of a link");
        }
        boolean isClient = links.has(ros, ProtocolInfo.Trait.ACTS_AS_DEVICE) && !links.servesOnlyDevices(device);
        return new Px4Route(
                topics, device, ros, namespace, isClient, maxAgeNs, fields.map().place());
    }

    @Override
    public long size() {
        return (isClient ? 2L : 1L) * topics.size() + 2;
    }

    @Override
    public List<Rule> rules(Definitions definitions) {
        List<Rule> rules = new ArrayList<>();
        for (Px4Topic topic : topics) {
            if (isClient) {
                addForClient(topic, definitions.version(topic.type()), rules);
            } else {
                String anyOf = "/**" + topic.name() + TopicPattern.VERSION;
                rules.add(rule(topic, anyOf, anyOf));
            }
        }
        if (!isClient) {
            rules.add(rule(new Px4Topic(true, COMMAND_SERVICE, "", 0, place), COMMAND_SERVICE, COMMAND_SERVICE));
            rules.add(rule(new Px4Topic(false, COMMAND_SERVICE, "", 0, place), COMMAND_SERVICE, COMMAND_SERVICE));
        }
        return rules;
    }

    private void addForClient(Px4Topic topic, Optional<Integer> version, List<Rule> rules) {
        if (version.isPresent()) {
            String exact = topic.name() + (version.get() == 0 ? "" : "_v" + version.get());
            // As in uORB, a bundle's topic has no version in its name.
            rules.add(rule(topic, device.equals(TopicId.LOCAL) ? topic.name() : exact, exact));
            return;
        }
        if (!topic.published()) {
            // An agent reports no topics, so only a whole name is subscribed unasked.
            rules.add(rule(topic, topic.name(), topic.name()));
        }
        String anyVersion = topic.name() + TopicPattern.VERSION;
        rules.add(rule(topic, anyVersion, anyVersion));
    }

    private Rule rule(Px4Topic topic, String nameOnDevice, String nameOnRos) {
        TopicPattern near = TopicPattern.parse(nameOnDevice);
        TopicPattern far =
                nameOnDevice.equals(namespace + nameOnRos) ? near : TopicPattern.parse(namespace + nameOnRos);
        // Firmware has applied its rates already; a second limit would drop whatever jitter brings early.
        Rule.Limits limits = new Rule.Limits(isClient ? topic.intervalNs() : 0, maxAgeNs, 0, null, null);
        return topic.published()
                ? new Rule(device, ros, near, far, topic.type(), Rule.Kind.ALLOW, limits, topic.place())
                : new Rule(ros, device, far, near, topic.type(), Rule.Kind.ALLOW, limits, topic.place());
    }
}
