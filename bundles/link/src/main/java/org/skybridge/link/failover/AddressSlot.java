package org.skybridge.link.failover;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.TransportCall;
import org.skybridge.link.wire.Wire;
import org.skybridge.link.wire.WireListener;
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

    long retryAtNs;

    private final LinkScope link;
    private final WireListener listener;
    private long backoffNs = FIRST_RETRY_NS;

    /** Why its last wire ended, if that was logged and nothing else has gone wrong since. */
    private @Nullable String loggedLoss;

    private String finding = "";
    private boolean opening;
    private boolean closed;
    private long replugUntilNs;

    AddressSlot(LinkScope link, WireListener listener, LinkAddress address) {
        this.link = link;
        this.listener = listener;
        this.address = address;
    }

    /** Tries to open the address off the loop, if that is due. */
    void tryOpen(long nowNs, Runnable then) {
        if (opening || nowNs < retryAtNs) {
            return;
        }
        Transport transport = link.services.providers.transport(address.uri().scheme());
        if (transport == null) {
            status = LinkStatus.waitingFor("the " + address.uri().scheme() + " transport");
            return;
        }
        opening = true;

        link.services.offLoop(
                link.name() + " open",
                () -> TransportCall.make(() -> transport.open(address.toOpen())),
                port -> {
                    opening = false;
                    boolean current = transport
                            == link.services.providers.transport(address.uri().scheme());
                    if (closed || wire != null || !current) {
                        link.services.discard(port);
                    } else {
                        take(port);
                    }
                    then.run();
                },
                fault -> {
                    opening = false;
                    if (!closed && wire == null) {
                        failed(fault);
                        then.run();
                    }
                });
    }

    /** Gives the open wire this address's parameters, off the loop. */
    void retune(Wire kept) {
        Transport transport = link.services.providers.transport(address.uri().scheme());
        if (kept.address.opensLike(address) || transport == null) {
            kept.retuned(address, kept.portBytesPerSecond());
            return;
        }
        link.services.offLoop(
                link.name() + " open",
                () -> TransportCall.make(() -> transport.retune(address.toOpen())),
                bytesPerSecond -> {
                    if (bytesPerSecond == Transport.REOPEN) {
                        listener.onLost(kept, "its parameters changed");
                    } else if (!kept.isClosed()) {
                        kept.retuned(address, bytesPerSecond);
                    }
                },
                fault -> listener.onLost(kept, UserFiles.reason(fault)));
    }

    void take(Port port) {
        try {
            wire = Wire.of(link, listener, address, port);
        } catch (IOException e) {
            failed(e);
            return;
        }
        status = LinkStatus.OPENING;
        clearFinding();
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
        if (!code.equals(finding)) {
            clearFinding();
        }
        finding = code;
        loggedLoss = null;
        link.health.raise(code, address.uri().target(), "cannot open " + address.uri() + ": " + reason, advice(fault));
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
        wire = null;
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

    void clearFinding() {
        link.health.clear(finding, address.uri().target());
        finding = "";
    }

    /** Gives up the address. Its wire, if any, is the caller's. */
    void close() {
        closed = true;
        clearFinding();
    }
}
