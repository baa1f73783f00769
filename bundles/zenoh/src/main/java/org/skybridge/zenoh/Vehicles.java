package org.skybridge.zenoh;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * Keeps commands from reaching two vehicles. A zenoh-pico session that subscribes to one of the {@link Commands} is a
 * vehicle, and its keys share a prefix such as {@code 0/uav1/fmu}. Of several with one prefix only the first is served,
 * in both directions, until it has no such subscriber left, or its {@link Pulse} has stopped while another's goes on.
 *
 * <p>The first also claims its topics at the gateway's router, where a vehicle on another link may hold them.
 */
final class Vehicles {
    private static final String FINDING = "vehicle_refused";

    private final LinkContext link;
    private final Task review;
    private final Runnable onServedChanged;
    private final Declarations declarations;
    private final Queries queries;
    private final Map<String, Claim> claims = new HashMap<>();
    private final Map<Face, Pulse> pulses = new HashMap<>();

    /** Each subscriber of a zenoh-pico session, with its vehicle's prefix if it takes commands; else with "". */
    private final Map<Declaration, String> prefixes = new LinkedHashMap<>();

    private final class Claim {
        final String prefix;

        /** The first is served. */
        final List<Face> claimants = new ArrayList<>();

        long passedOnNs;

        /** The first, as the gateway's router knows it. */
        @Nullable
        Device device;

        final Set<Topic> topics = new HashSet<>();

        /** The reviews for which it stays refused. The router lets a device go for a moment when it asks again. */
        int refusedReviews;

        Claim(String prefix) {
            this.prefix = prefix;
        }

        Stream<KeyExpr> commandsOf(Face face) {
            return face.declared.values().stream()
                    .filter(declaration -> prefix.equals(prefixes.get(declaration)))
                    .map(subscriber -> subscriber.key);
        }
    }

    Vehicles(LinkContext link, Declarations declarations, Queries queries, Runnable onServedChanged) {
        this.onServedChanged = onServedChanged;
        this.link = link;
        this.declarations = declarations;
        this.queries = queries;
        this.review = link.task("zenoh vehicles", this::review);
    }

    /** Empty unless the key is a command's. A ROS topic's key ends in two segments for its type. */
    private String prefixOf(KeyExpr key) {
        Commands commands = link.exchange().commands();
        String prefix = commands.vehicleOf(key.text());
        if (prefix == null) {
            prefix = commands.vehicleOf(key.text().replaceFirst("^(\\d+/.+)/[^/]+/[^/]+$", "$1"));
        }
        return Objects.requireNonNullElse(prefix, "");
    }

    void onCommandsChanged() {
        new LinkedHashMap<>(prefixes).forEach((subscriber, prefix) -> {
            if (!prefix.equals(prefixOf(subscriber.key))) {
                Face face = Objects.requireNonNull(subscriber.owner);
                onUndeclared(face, subscriber);
                onDeclared(face, subscriber);
            }
        });
        onChange();
    }

    void onDeclared(Face face, Declaration declaration) {
        if (!face.embedded || declaration.kind != Kind.SUBSCRIBER) {
            return;
        }
        String prefix = prefixOf(declaration.key);
        prefixes.put(declaration, prefix);
        if (prefix.isEmpty()) {
            return;
        }
        Claim claim = claims.computeIfAbsent(prefix, Claim::new);
        if (!claim.claimants.contains(face)) {
            claim.claimants.add(face);
            pulses.computeIfAbsent(face, unused -> new Pulse(face, queries));
            review.by(link.nowNs() + Pulse.PERIOD_NS);
            report(claim);
        }
        if (claim.claimants.get(0).equals(face)) {
            claimAtRouter(claim, declaration.key);
        }
    }

    /** A session that ends has each of its declarations undone. */
    void onUndeclared(Face face, Declaration declaration) {
        Claim claim = claims.get(prefixes.remove(declaration));
        int place = claim == null ? -1 : claim.claimants.indexOf(face);
        if (claim == null || place < 0 || claim.commandsOf(face).findAny().isPresent()) {
            return;
        }
        claim.claimants.remove(place);
        link.health().clear(FINDING, face.id);
        if (claim.claimants.isEmpty()) {
            claims.remove(claim.prefix);
        }
        if (claims.values().stream().noneMatch(other -> other.claimants.contains(face))) {
            pulses.remove(face);
        }
        if (place == 0) {
            passOn(claim);
        }
    }

    private void report(Claim claim) {
        Face first = claim.claimants.get(0);
        for (Face face : claim.claimants.subList(1, claim.claimants.size())) {
            link.health()
                    .raise(
                            FINDING,
                            face.id,
                            face + " is refused: " + first + " already takes the commands of " + claim.prefix,
                            "Give each vehicle a domain or a namespace of its own in its firmware.");
        }
    }

    private void claimAtRouter(Claim claim, KeyExpr key) {
        Topic topic = TopicKeys.topic(key, link.exchange().domain());
        if (topic == null || !claim.topics.add(topic)) {
            return;
        }
        if (claim.device == null) {
            Face first = claim.claimants.get(0);
            claim.device = link.exchange().openDevice(first.id + "/" + claim.prefix, 0);
            claim.device.heard(heardNs(first));
        }
        claim.device.claim(topic);
        if (claim.device.isRefused()) {
            follow(claim, true);
        }
    }

    private void review() {
        pulses.values().forEach(Pulse::take);
        for (Claim claim : claims.values()) {
            List<Face> claimants = claim.claimants;
            Face heir = claimants.stream().filter(this::lives).findFirst().orElse(claimants.get(0));
            if (!heir.equals(claimants.get(0))) {
                claimants.remove(heir);
                claimants.add(0, heir);
                passOn(claim);
            }
            if (claim.device != null) {
                claim.device.heard(heardNs(heir));
                follow(claim, claim.device.isRefused());
            }
            review.by(link.nowNs() + Pulse.PERIOD_NS);
        }
    }

    private boolean lives(Face face) {
        return !Objects.requireNonNull(pulses.get(face)).hasStopped();
    }

    private long heardNs(Face face) {
        return lives(face) ? Device.ALIVE : face.heardNs;
    }

    private void follow(Claim claim, boolean refused) {
        boolean before = claim.refusedReviews > 0;
        claim.refusedReviews = refused ? 2 : Math.max(0, claim.refusedReviews - 1);
        if (before != (claim.refusedReviews > 0)) {
            claim.passedOnNs = link.nowNs();
            onChange();
        }
    }

    private void onChange() {
        declarations.invalidateRoutes();
        onServedChanged.run();
    }

    private void passOn(Claim claim) {
        if (claim.device != null) {
            claim.device.close();
            claim.device = null;
        }
        claim.topics.clear();
        claim.refusedReviews = 0;
        claim.passedOnNs = link.nowNs();
        if (!claim.claimants.isEmpty()) {
            Face next = claim.claimants.get(0);
            link.health().clear(FINDING, next.id);
            report(claim);
            claim.commandsOf(next).forEach(key -> claimAtRouter(claim, key));
            onChange();
        }
    }

    boolean isVehicle(Face face) {
        return pulses.containsKey(face);
    }

    boolean refuses(Face face, KeyExpr key) {
        Claim claim = claimOn(key);
        return claim != null && claim.claimants.indexOf(face) >= (claim.refusedReviews > 0 ? 0 : 1);
    }

    boolean refuses(Declaration declaration) {
        return declaration.owner != null && refuses(declaration.owner, declaration.key);
    }

    /** A vehicle that takes over gets nothing that was sent to the one before. */
    long servedSinceNs(Declaration subscriber) {
        Claim claim = claimOn(subscriber.key);
        return claim != null && claim.claimants.contains(subscriber.owner)
                ? Math.max(subscriber.sinceNs, claim.passedOnNs)
                : subscriber.sinceNs;
    }

    private @Nullable Claim claimOn(KeyExpr key) {
        String text = key.text();
        Claim claim = null;
        for (int end = text.length();
                claim == null && end > 0 && !claims.isEmpty();
                end = text.lastIndexOf('/', end - 1)) {
            claim = claims.get(text.substring(0, end));
        }
        return claim;
    }
}
