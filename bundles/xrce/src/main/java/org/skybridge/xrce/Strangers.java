package org.skybridge.xrce;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;

/** Watches the senders that have no working session, and says why they have none. */
final class Strangers implements Handle {
    private static final String DEAF = "device_never_hears_us";
    private static final String UNKNOWN = "unknown_session";
    private static final int MAX_WATCHED = 64;
    private static final int DEAF_AFTER_GREETINGS = 5;
    private static final long FORGET_NS = 10 * Xrce.SECOND_NS;

    private static final class Stranger {
        long heardNs;
        int greetings;
        /** When it first spoke in a session that we do not have; never if it has not. */
        long orphanedNs = Xrce.NEVER;
    }

    private final LinkContext link;
    private final Task timer;
    private final Map<String, Stranger> byAddress = new HashMap<>();

    Strangers(LinkContext link) {
        this.link = link;
        timer = link.task("xrce strangers", this::forgetSilent);
    }

    /** A ping or a CREATE_CLIENT, which we have answered. */
    void onGreeting(Peer peer) {
        Stranger stranger = hear(peer);
        if (stranger != null && ++stranger.greetings == DEAF_AFTER_GREETINGS) {
            link.health()
                    .raise(
                            DEAF,
                            peer.address(),
                            "the device at " + peer.address()
                                    + " keeps asking for an agent or a session, and does not act on the answers",
                            peer.medium() == Medium.SERIAL
                                    ? "check the wire to the device's RX pin, and that both ends agree on flow control"
                                    : "check the route and firewall towards the device, and listen on the address that"
                                            + " it sends to");
        }
    }

    void onUnknownSession(Peer peer) {
        Stranger stranger = hear(peer);
        if (stranger != null && stranger.orphanedNs == Xrce.NEVER) {
            stranger.orphanedNs = link.nowNs();
            link.health()
                    .raise(
                            UNKNOWN,
                            peer.address(),
                            "the device at " + peer.address()
                                    + " speaks in a session that has expired, or that began before this gateway started",
                            "PX4 connects again within about 10 s; restart a device that does not ping its agent");
        }
    }

    /** Whether a device with no session, still about, was speaking before this time. */
    boolean orphanSpokeBefore(long timeNs) {
        return byAddress.values().stream().anyMatch(stranger -> stranger.orphanedNs < timeNs);
    }

    void forget(String address) {
        if (byAddress.remove(address) != null) {
            link.health().clear(DEAF, address);
            link.health().clear(UNKNOWN, address);
        }
    }

    @Override
    public void close() {
        timer.close();
        List.copyOf(byAddress.keySet()).forEach(this::forget);
    }

    private @Nullable Stranger hear(Peer peer) {
        Stranger stranger = byAddress.get(peer.address());
        if (stranger == null) {
            if (byAddress.size() == MAX_WATCHED) {
                return null;
            }
            stranger = new Stranger();
            byAddress.put(peer.address(), stranger);
            timer.by(link.nowNs() + FORGET_NS);
        }
        stranger.heardNs = link.nowNs();
        return stranger;
    }

    private void forgetSilent() {
        Map.copyOf(byAddress).forEach((address, stranger) -> {
            if (link.nowNs() >= stranger.heardNs + FORGET_NS) {
                forget(address);
            } else {
                timer.by(stranger.heardNs + FORGET_NS);
            }
        });
    }
}
