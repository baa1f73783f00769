package org.skybridge.link.failover;

import java.io.IOException;
import java.net.BindException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import org.skybridge.api.RefusedException;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkServices;
import org.skybridge.link.context.TransportCall;

/** A link's first address, opened or retuned off the loop, so that a failure changes nothing. */
public interface PreparedPort {
    /** Nothing was done ahead of time; the link opens the address itself, unless it is open. */
    PreparedPort NONE = slot -> {
        if (slot.wire != null && !slot.wire.address.equals(slot.address)) {
            slot.retune(slot.wire);
        }
    };

    /** On the loop. */
    void applyTo(AddressSlot slot);

    /** Reverses the preparation, because the change was refused. Off the loop. */
    default void undo() {}

    /** Whether it is a wire of its own, even if one to the same place is open. */
    default boolean isNewWire() {
        return false;
    }

    /** Whether the wire at an address must close before this one can open. */
    default boolean displaces(LinkAddress open) {
        return false;
    }

    /**
     * Opens an address, or retunes it if it is among those that are open. Off the loop.
     *
     * @param open the addresses of the link's wires
     * @param mayWait whether a port that is absent is waited for, rather than refused
     */
    static PreparedPort of(LinkServices services, List<LinkAddress> open, LinkAddress address, boolean mayWait) {
        LinkAddress same =
                open.stream().filter(address::sharesPortWith).findFirst().orElse(null);
        Transport transport = services.providers.transport(address.uri().scheme());
        if (same != null && address.opensLike(same)) {
            return NONE;
        }
        if (transport == null) {
            throw new RefusedException("the " + address.uri().scheme() + " transport has stopped");
        }
        try {
            long bytesPerSecond =
                    same == null ? Transport.REOPEN : TransportCall.make(() -> transport.retune(address.toOpen()));
            return same != null && bytesPerSecond != Transport.REOPEN
                    ? retuned(transport, same, address, bytesPerSecond)
                    : opened(services, TransportCall.make(() -> transport.open(address.toOpen())));
        } catch (IOException e) {
            if (mayWait && e instanceof PortAbsentException) {
                return slot -> slot.failed(e);
            }
            if (e instanceof BindException && open.stream().anyMatch(address::listensBeside)) {
                return inPlaceOfOwnListener(address);
            }
            String advice = e instanceof AccessDeniedException ? ". " + AddressSlot.advice(e) : "";
            throw new RefusedException("cannot open " + address.uri() + ": " + UserFiles.reason(e) + advice, e);
        }
    }

    /** Widening or narrowing a listener: only the link's own socket is in the way, so it goes first. */
    private static PreparedPort inPlaceOfOwnListener(LinkAddress address) {
        return new PreparedPort() {
            @Override
            public void applyTo(AddressSlot slot) {}

            @Override
            public boolean displaces(LinkAddress open) {
                return address.listensBeside(open);
            }
        };
    }

    private static PreparedPort opened(LinkServices services, Port port) {
        return new PreparedPort() {
            @Override
            public void applyTo(AddressSlot slot) {
                slot.take(port);
            }

            @Override
            public boolean isNewWire() {
                return true;
            }

            @Override
            public void undo() {
                services.discard(port);
            }
        };
    }

    /** The same port, with other parameters. */
    private static PreparedPort retuned(Transport transport, LinkAddress from, LinkAddress to, long bytesPerSecond) {
        return new PreparedPort() {
            @Override
            public void applyTo(AddressSlot slot) {
                if (slot.wire != null) {
                    slot.wire.retuned(to, bytesPerSecond);
                }
            }

            @Override
            public void undo() {
                try {
                    TransportCall.make(() -> transport.retune(from.toOpen()));
                } catch (IOException e) {
                    // The port has gone, and will be opened again with its old parameters.
                }
            }
        };
    }
}
