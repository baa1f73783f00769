package org.skybridge.link.failover;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Task;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.Ports;
import org.skybridge.link.context.TransportCall;
import org.skybridge.link.wire.Wire;
import org.skybridge.link.wire.WireOwner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of a link's addresses, and the wire that is open there or the reason why none is. */
final class AddressSlot {
    private static final Logger LOG = LoggerFactory.getLogger(AddressSlot.class);
    private static final long FIRST_RETRY_NS = 20_000_000;
    private static final long LONGEST_PORT_RETRY_NS = 250_000_000;
    private static final long LONGEST_NETWORK_RETRY_NS = 2_000_000_000;

    /** For this long after a working port has gone, it is looked for at the shortest interval: commands are waiting. */
    private static final long REPLUG_NS = 30_000_000_000L;

    final LinkAddress address;

    @Nullable
    Wire wire;

    /** Why it is not open, while it is not. */
    LinkStatus status = LinkStatus.OPENING;

    private final LinkScope link;
    private final WireOwner owner;
    private final FindingSet finding;
    private long retryAtNs;
    private long backoffNs = FIRST_RETRY_NS;

    /** Why its last wire ended, if that was logged and nothing else has gone wrong since. */
    private @Nullable String loggedLoss;

    private boolean opening;
    private boolean closed;
    private long replugUntilNs;

    AddressSlot(WireOwner owner, LinkAddress address) {
        this.owner = owner;
        this.address = address;
        link = owner.link();
        finding = new FindingSet(link.health, 1);
    }

    /** Tries to open the address off the loop. The task is run when that is over, or when the next try is due. */
    void tryOpen(long nowNs, Task then) {
        String scheme = address.uri().scheme();
        Transport transport = link.services.providers.transport(scheme);
        if (nowNs < retryAtNs) {
            then.by(retryAtNs);
        } else if (transport == null) {
            status = LinkStatus.waitingFor("the " + scheme + " transport");
        } else if (!opening) {
            opening = true;
            link.offLoop(
                    "open",
                    () -> TransportCall.make(() -> transport.open(address.toOpen())),
                    port -> {
                        if (finishOpening(then) && transport == link.services.providers.transport(scheme)) {
                            take(port);
                        } else {
                            Ports.discard(port);
                        }
                    },
                    fault -> {
                        if (finishOpening(then)) {
                            failed(fault);
                        }
                    });
        }
    }

    /** Returns whether the result is still wanted. */
    private boolean finishOpening(Task then) {
        opening = false;
        then.soon();
        return !closed && wire == null;
    }

    /** It is not tried again until {@link #revive}. */
    void giveUp() {
        retryAtNs = Long.MAX_VALUE;
    }

    void revive(long atNs) {
        retryAtNs = retryAtNs == Long.MAX_VALUE ? atNs : retryAtNs;
    }

    void take(Port port) {
        try {
            wire = Wire.of(owner, address, port);
        } catch (IOException e) {
            failed(e);
            return;
        }
        status = LinkStatus.OPENING;
        finding.close();
        // A far end that accepts and hangs up again and again is logged once, not each time.
        if (backoffNs == FIRST_RETRY_NS || loggedLoss == null) {
            LOG.info("{}: {} at {}", link.name(), link.protocol.name(), address.uri());
        }
    }

    void failed(Exception fault) {
        String reason = UserFiles.reason(fault);
        status = LinkStatus.waitingFor(address.uri().target() + ": " + reason);
        backOff();
        String code = fault instanceof AccessDeniedException ? "no_permission" : "port_unavailable";
        loggedLoss = null;
        finding.raise(code, address.uri().target(), "cannot open " + address.uri() + ": " + reason, advice(fault));
    }

    static String advice(Exception fault) {
        if (fault instanceof AccessDeniedException) {
            return "Add the gateway's user to the group that owns the port (usually dialout), and log in again.";
        }
        return fault instanceof PortAbsentException
                ? "The link waits for it; check the cable, the address or the server."
                : "The link keeps trying.";
    }

    /** Its wire ended by itself. */
    void lost(Wire gone, String reason) {
        status = new LinkStatus(LinkState.WAITING, "lost " + address.uri().target() + ": " + reason);
        if (gone.hasCarriedFrames && link.loop.nowNs() - gone.openedNs > LONGEST_NETWORK_RETRY_NS) {
            backoffNs = FIRST_RETRY_NS;
            loggedLoss = null;
            replugUntilNs = link.loop.nowNs() + REPLUG_NS;
        }
        if (!reason.equals(loggedLoss)) {
            loggedLoss = reason;
            LOG.warn("{}: {}; its sessions are kept while it opens again", link.name(), status.text());
        }
        backOff();
    }

    private void backOff() {
        // Trying a port or an address of this host disturbs nobody.
        boolean local = address.uri().target().startsWith("/") || address.listens();
        long nowNs = link.loop.nowNs();
        retryAtNs = nowNs + (local && nowNs < replugUntilNs ? FIRST_RETRY_NS : backoffNs);
        backoffNs = Math.min(2 * backoffNs, local ? LONGEST_PORT_RETRY_NS : LONGEST_NETWORK_RETRY_NS);
    }

    /** Gives up the address. Its wire, if any, is the caller's. */
    void close() {
        closed = true;
        finding.close();
    }
}
