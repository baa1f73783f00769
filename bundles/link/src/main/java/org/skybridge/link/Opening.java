package org.skybridge.link;

import org.skybridge.api.UserFiles;
import java.io.IOException;
import java.net.BindException;
import java.nio.file.AccessDeniedException;
import java.util.List;
import org.skybridge.api.RefusedException;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;

/** What came of opening, or retuning, a link's first address before the loop switches to it. */
interface Opening {
    /** Nothing was done ahead of time; the link opens the address itself, unless it is open. */
    Opening NONE = berth -> {
        if (berth.wire != null && !berth.wire.address.equals(berth.address)) {
            berth.retune(berth.wire);
        }
    };

    /** On the loop. */
    void applyTo(Berth berth);

    /** The change is off. Off the loop. */
    default void undo() {}

    /** Whether it is a wire of its own, even if one to the same place is open. */
    default boolean isNewWire() {
        return false;
    }

    /** Whether the wire at an address must close before this one can open. */
    default boolean displaces(Address open) {
        return false;
    }

    /**
     * Opens an address, or retunes it if it is among those that are open. Off the loop.
     *
     * @param open the addresses of the link's wires
     * @param mayWait whether a port that is absent is waited for, rather than refused
     */
    static Opening of(Workshop shop, List<Address> open, Address address, boolean mayWait) {
        Address same = open.stream().filter(address::sharesPortWith).findFirst().orElse(null);
        Transport transport = shop.providers.transport(address.uri().scheme());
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
                    : opened(shop, TransportCall.make(() -> transport.open(address.toOpen())));
        } catch (IOException e) {
            if (mayWait && e instanceof PortAbsentException) {
                return berth -> berth.failed(e);
            }
            if (e instanceof BindException && open.stream().anyMatch(address::listensBeside)) {
                return inPlaceOfOwnListener(address);
            }
            String advice = e instanceof AccessDeniedException ? ". " + Berth.advice(e) : "";
            throw new RefusedException("cannot open " + address.uri() + ": " + UserFiles.reason(e) + advice, e);
        }
    }

    /** Widening or narrowing a listener: only the link's own socket is in the way, so it goes first. */
    private static Opening inPlaceOfOwnListener(Address address) {
        return new Opening() {
            @Override
            public void applyTo(Berth berth) {}

            @Override
            public boolean displaces(Address open) {
                return address.listensBeside(open);
            }
        };
    }

    private static Opening opened(Workshop shop, Port port) {
        return new Opening() {
            @Override
            public void applyTo(Berth berth) {
                berth.take(port);
            }

            @Override
            public boolean isNewWire() {
                return true;
            }

            @Override
            public void undo() {
                shop.discard(port);
            }
        };
    }

    /** The same port, with other parameters. */
    private static Opening retuned(Transport transport, Address from, Address to, long bytesPerSecond) {
        return new Opening() {
            @Override
            public void applyTo(Berth berth) {
                if (berth.wire != null) {
                    berth.wire.retuned(to, bytesPerSecond);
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
