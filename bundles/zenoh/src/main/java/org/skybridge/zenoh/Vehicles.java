package org.skybridge.zenoh;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * Keeps commands from reaching two vehicles. A zenoh-pico session that subscribes under {@code PREFIX/fmu/in/} is a
 * vehicle. Of several with one prefix only the first is served, in both directions, until its session ends. Silence
 * alone does not end the claim: a device whose topics are switched off says nothing for seconds.
 *
 * <p>The first also claims its topics at the gateway's router, where a vehicle on another link may hold them.
 */
final class Vehicles {
    private static final String FINDING = "vehicle_refused";
    private static final String TOPICS = "/fmu/";
    private static final String COMMANDS = TOPICS + "in/";

    private static final long REVIEW_NS = TimeUnit.MILLISECONDS.toNanos(500);

    private final LinkContext link;
    private final Task review;
    private final Runnable onServedChanged;
    private final Declarations declarations;
    private final Map<String, Claim> claims = new HashMap<>();

    private static final class Claim {
        /** The first is served. */
        final List<Face> claimants = new ArrayList<>();

        long passedOnNs;

        /** The first, as the gateway's router knows it. */
        @Nullable
        Device device;

        final Set<Topic> topics = new HashSet<>();
        /** The reviews for which it stays refused. The router lets a device go for a moment when it asks again. */
        int refusedReviews;
    }

    Vehicles(LinkContext link, Declarations declarations, Runnable onServedChanged) {
        this.onServedChanged = onServedChanged;
        this.link = link;
        this.declarations = declarations;
        this.review = link.task("zenoh vehicles", this::review);
    }

    void onDeclared(Face face, Declaration declaration) {
        int at = declaration.key.text().indexOf(COMMANDS);
        if (!face.embedded || declaration.kind != Kind.SUBSCRIBER || at < 0) {
            return;
        }
        String prefix = declaration.key.text().substring(0, at);
        Claim claim = claims.computeIfAbsent(prefix, unused -> new Claim());
        List<Face> claimants = claim.claimants;
        if (!claimants.contains(face)) {
            claimants.add(face);
            if (claimants.size() > 1) {
                link.health()
                        .raise(
                                FINDING,
                                face.id,
                                face + " is refused: " + claimants.get(0) + " already takes " + prefix + COMMANDS + "*",
                                "Give each vehicle a domain or a namespace of its own in its firmware.");
            }
        }
        if (claimants.get(0).equals(face)) {
            claimAtRouter(prefix, claim, declaration.key);
        }
    }

    private void claimAtRouter(String prefix, Claim claim, KeyExpr key) {
        Topic topic = TopicKeys.topic(key, link.exchange().domain());
        if (topic == null || !key.text().startsWith(prefix + COMMANDS) || !claim.topics.add(topic)) {
            return;
        }
        if (claim.device == null) {
            claim.device = link.exchange().openDevice(claim.claimants.get(0).id + "/" + prefix, 0);
            review.by(link.nowNs() + REVIEW_NS);
        }
        claim.device.claim(topic);
        if (claim.device.isRefused()) {
            follow(claim, true);
        }
    }

    private void review() {
        for (Claim claim : claims.values()) {
            if (claim.device != null) {
                claim.device.heard(link.nowNs());
                follow(claim, claim.device.isRefused());
                review.by(link.nowNs() + REVIEW_NS);
            }
        }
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

    void close(Face face) {
        claims.forEach((prefix, claim) -> {
            int place = claim.claimants.indexOf(face);
            if (place >= 0) {
                claim.claimants.remove(place);
                link.health().clear(FINDING, face.id);
            }
            if (place == 0) {
                passOn(prefix, claim);
            }
        });
        claims.values().removeIf(claim -> claim.claimants.isEmpty());
    }

    private void passOn(String prefix, Claim claim) {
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
            next.declared.values().stream()
                    .filter(declaration -> declaration.kind == Kind.SUBSCRIBER)
                    .forEach(subscriber -> claimAtRouter(prefix, claim, subscriber.key));
            onChange();
        }
    }

    boolean isVehicle(Face face) {
        return claims.values().stream().anyMatch(claim -> claim.claimants.contains(face));
    }

    boolean refuses(Face face, KeyExpr key) {
        Claim claim = claimOn(key);
        return claim != null && claim.claimants.indexOf(face) >= (claim.refusedReviews > 0 ? 0 : 1);
    }

    boolean refuses(Declaration subscriber) {
        return subscriber.owner != null && refuses(subscriber.owner, subscriber.key);
    }

    /** A vehicle that takes over gets nothing that was sent to the one before. */
    long servedSinceNs(Declaration subscriber) {
        Claim claim = claimOn(subscriber.key);
        return claim != null && claim.claimants.contains(subscriber.owner)
                ? Math.max(subscriber.sinceNs, claim.passedOnNs)
                : subscriber.sinceNs;
    }

    private @Nullable Claim claimOn(KeyExpr key) {
        int at = key.text().lastIndexOf(TOPICS);
        return at < 0 ? null : claims.get(key.text().substring(0, at));
    }
}
