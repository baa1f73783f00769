package org.skybridge.zenoh;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.LinkContext;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * Keeps commands from reaching two vehicles. A zenoh-pico session that subscribes under {@code PREFIX/fmu/in/} is a
 * vehicle. Of several with one prefix only the first is served, in both directions, until its session ends. Silence
 * alone does not end the claim: a device whose topics are switched off says nothing for seconds.
 */
final class Vehicles {
    private static final String FINDING = "vehicle_refused";
    private static final String TOPICS = "/fmu/";
    private static final String COMMANDS = TOPICS + "in/";

    private final LinkContext link;
    private final Declarations declarations;
    private final Map<String, Claim> claims = new HashMap<>();

    private static final class Claim {
        /** The first is served. */
        final List<Face> claimants = new ArrayList<>();

        long passedOnNs;
    }

    Vehicles(LinkContext link, Declarations declarations) {
        this.link = link;
        this.declarations = declarations;
    }

    void onDeclared(Face face, Declaration declaration) {
        int at = declaration.key.text().indexOf(COMMANDS);
        if (!face.embedded || declaration.kind != Kind.SUBSCRIBER || at < 0) {
            return;
        }
        String prefix = declaration.key.text().substring(0, at);
        List<Face> claimants = claims.computeIfAbsent(prefix, unused -> new Claim()).claimants;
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
    }

    void close(Face face) {
        for (Claim claim : claims.values()) {
            int place = claim.claimants.indexOf(face);
            if (place >= 0) {
                claim.claimants.remove(place);
                link.health().clear(FINDING, face.id);
                declarations.invalidateRoutes();
            }
            if (place == 0 && !claim.claimants.isEmpty()) {
                claim.passedOnNs = link.nowNs();
                link.health().clear(FINDING, claim.claimants.get(0).id);
            }
        }
        claims.values().removeIf(claim -> claim.claimants.isEmpty());
    }

    boolean isVehicle(Face face) {
        return claims.values().stream().anyMatch(claim -> claim.claimants.contains(face));
    }

    boolean refuses(Face face, KeyExpr key) {
        Claim claim = claimOn(key);
        return claim != null && claim.claimants.indexOf(face) > 0;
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
