package org.skybridge.router.rules;

import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.health.Health;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Topic;

/** A link as every part of the router knows it: its entry in the plan, and where its drops and findings go. */
public final class RoutedLink {
    private static final String LIMIT = "limit_reached";
    private static final String UNTYPED = "needs_type";

    public final Health health;
    public final Mark mark;

    /** Counts drops, and raises no finding. */
    public final DropReport counting;

    public final Counter noRoute;
    public final Counter wrongSize;
    public final Counter vehicleRefused;

    public LinkSpec spec;

    /** Set if the link is a network. */
    public @Nullable Network network;

    private final DropFindings dropFindings;

    /** The name that a device has for a topic, by the name that the link gives it. */
    private final MultiMap<String, String> originalNames = new MultiMap<>();

    public RoutedLink(LinkSpec spec, Health health, Mark mark, DropFindings dropFindings) {
        this.spec = spec;
        this.health = health;
        this.mark = mark;
        this.dropFindings = dropFindings;
        counting = DropReport.counting(health);
        noRoute = health.drops("no_route");
        wrongSize = health.drops("wrong_size");
        vehicleRefused = health.drops("vehicle_refused");
    }

    public String name() {
        return spec.name();
    }

    /** What findings and listings call one of its devices. One with no name stands for the link. */
    public String labelOf(String device) {
        return device.isEmpty() ? name() : name() + "/" + device;
    }

    public boolean isLocal() {
        return name().equals(TopicId.LOCAL);
    }

    /** The link's own domain if it has one; else the one given. */
    public int domainFor(int domain) {
        return Objects.requireNonNullElse(spec.domain(), domain);
    }

    /** Whether this link's network can keep an endpoint to the peers that it is for. */
    public boolean canServe(Topic topic) {
        return topic.match() != HashMatch.SAME || network == null || network.matchesHashes();
    }

    public void addRenaming(String from, String to) {
        originalNames.add(to, from);
    }

    /** Whether a name on this link is a command's, as it stands or as its device has it. */
    public boolean isCommand(String name, Commands commands) {
        return commands.includes(name)
                || originalNames.keys().stream()
                        .filter(name::endsWith)
                        .flatMap(renamed -> originalNames.get(renamed).stream())
                        .anyMatch(commands::includes);
    }

    /** Counts drops on the way to a device of this link, and raises their findings. */
    public DropReport dropsOf(String device, Supplier<String> topic) {
        DropReport findings = findingsOf(device, topic);
        return (reason, samples) -> {
            counting.dropped(reason, samples);
            findings.dropped(reason, samples);
        };
    }

    public DropReport findingsOf(String device, Supplier<String> topic) {
        return dropFindings.of(health, device, topic);
    }

    /** Opens an endpoint on this link. Null, with a finding, if that is refused. */
    public <H> @Nullable H tryOpen(String subject, Supplier<H> opener) {
        try {
            H handle = opener.get();
            clearLimit(subject);
            return handle;
        } catch (RefusedException e) {
            reportLimit(subject, e);
            return null;
        }
    }

    public void reportLimit(String subject, RefusedException refusal) {
        health.raise(
                LIMIT,
                subject,
                subject + " is not carried: " + refusal.getMessage(),
                "Carry fewer topics, or spread the devices over more gateways.");
    }

    /** A network has refused a topic that its source, such as a plain Zenoh key, gives no type. */
    public void reportUntyped(String subject, String fromLink, String fromName, RefusedException refusal) {
        health.raise(
                UNTYPED,
                subject,
                subject + " is not carried: " + refusal.getMessage(),
                "Give it a route with its type and a ROS name, such as { from: " + fromLink + ", to: " + name()
                        + ", topic: " + fromName + ", type: std_msgs/msg/String, as: /"
                        + fromName.replaceFirst("^/", "")
                        + " }.");
    }

    public void clearLimit(String subject) {
        health.clear(UNTYPED, subject);
        health.clear(LIMIT, subject);
    }
}
