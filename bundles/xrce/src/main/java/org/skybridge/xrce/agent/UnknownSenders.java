package org.skybridge.xrce.agent;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.xrce.wire.Xrce;

/** Watches the senders that have no working session, and says why they have none. */
final class UnknownSenders implements Handle {
    private static final int MAX_WATCHED = 64;
    private static final int DEAF_AFTER_REQUESTS = 5;
    private static final long FORGET_NS = 10 * Xrce.SECOND_NS;

    private final class Sender {
        final FindingSet findings = new FindingSet(link.health());
        long heardNs;
        int requests;
        /** When it first spoke in a session that we do not have; never if it has not. */
        long unknownSessionNs = Xrce.NEVER;
    }

    private final LinkContext link;
    private final Task timer;
    private final Map<String, Sender> byAddress = new HashMap<>();

    UnknownSenders(LinkContext link) {
        this.link = link;
        timer = link.task("xrce unknown senders", this::forgetSilent);
    }

    /** A ping or a CREATE_CLIENT, which we have answered. */
    void onSessionRequest(Peer peer) {
        Sender sender = hear(peer);
        if (sender != null && ++sender.requests == DEAF_AFTER_REQUESTS) {
            sender.findings.raise(
                    "device_never_hears_us",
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
        Sender sender = hear(peer);
        if (sender != null && sender.unknownSessionNs == Xrce.NEVER) {
            sender.unknownSessionNs = link.nowNs();
            sender.findings.raise(
                    "unknown_session",
                    peer.address(),
                    "the device at " + peer.address()
                            + " speaks in a session that has expired, or that began before this gateway started",
                    "PX4 connects again within about 10 s; restart a device that does not ping its agent");
        }
    }

    /** Whether a device that is still there spoke in an unknown session before this time. */
    boolean unknownSessionSpokeBefore(long timeNs) {
        return byAddress.values().stream().anyMatch(sender -> sender.unknownSessionNs < timeNs);
    }

    void forget(String address) {
        Sender sender = byAddress.remove(address);
        if (sender != null) {
            sender.findings.close();
        }
    }

    @Override
    public void close() {
        timer.close();
        List.copyOf(byAddress.keySet()).forEach(this::forget);
    }

    private @Nullable Sender hear(Peer peer) {
        Sender sender = byAddress.get(peer.address());
        if (sender == null) {
            if (byAddress.size() == MAX_WATCHED) {
                return null;
            }
            sender = new Sender();
            byAddress.put(peer.address(), sender);
        }
        sender.heardNs = link.nowNs();
        timer.by(sender.heardNs + FORGET_NS);
        return sender;
    }

    private void forgetSilent() {
        Map.copyOf(byAddress).forEach((address, sender) -> {
            if (link.nowNs() >= sender.heardNs + FORGET_NS) {
                forget(address);
            } else {
                timer.by(sender.heardNs + FORGET_NS);
            }
        });
    }
}
