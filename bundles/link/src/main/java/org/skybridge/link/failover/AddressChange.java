package org.skybridge.link.failover;

import java.io.IOException;
import java.net.BindException;
import java.nio.file.AccessDeniedException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.PortAbsentException;
import org.skybridge.api.wire.Transport;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.Ports;
import org.skybridge.link.context.Providers;
import org.skybridge.link.context.TransportCall;
import org.skybridge.link.wire.Wire;

/**
 * A link's next addresses, the best first. Off the loop, the ports that stay are retuned and the first address is opened,
 * so that a failure changes nothing. {@link WireSupervisor#moveTo} then makes the change on the loop.
 */
public final class AddressChange {
    final List<LinkAddress> addresses;

    private final Providers providers;

    /** The new line rate of each port that was retuned, by its old address. */
    private final Map<LinkAddress, Long> retuned = new HashMap<>();

    // What came of opening the first address, if that was tried.
    private @Nullable Port port;
    private @Nullable IOException absence;
    private boolean replacesListener;

    public AddressChange(Providers providers, List<LinkAddress> addresses) {
        this.providers = providers;
        this.addresses = addresses;
    }

    /**
     * Off the loop. If it throws, the caller calls {@link #undo}.
     *
     * @param open the addresses of the link's wires
     * @param mayWait whether a port that is absent may be waited for, rather than refused
     */
    public void prepare(List<LinkAddress> open, boolean mayWait) {
        open.forEach(this::retune);
        LinkAddress first = addresses.get(0);
        if (open.stream().anyMatch(old -> first.sharesPortWith(old) && keeps(old))) {
            return;
        }
        try {
            port = TransportCall.make(() -> transportOf(first).open(first.toOpen()));
        } catch (IOException e) {
            // A link that works never gives up its wire for one that is not there, unless it keeps it as a fallback.
            if (e instanceof PortAbsentException
                    && mayWait
                    && (open.isEmpty() || open.stream().anyMatch(this::keeps))) {
                absence = e;
            } else if (e instanceof BindException && open.stream().anyMatch(first::listensBeside)) {
                // Only the link's own socket is in the way, as when a listener is widened or narrowed.
                replacesListener = true;
            } else {
                throw refusal(first, e);
            }
        }
    }

    private void retune(LinkAddress old) {
        LinkAddress next = onPortOf(old);
        try {
            long bytesPerSecond = next == null || next.opensLike(old) ? Transport.REOPEN : tune(next);
            if (bytesPerSecond != Transport.REOPEN) {
                retuned.put(old, bytesPerSecond);
            }
        } catch (IOException e) {
            throw refusal(Objects.requireNonNull(next), e);
        }
    }

    private long tune(LinkAddress address) throws IOException {
        return TransportCall.make(() -> transportOf(address).retune(address.toOpen()));
    }

    private Transport transportOf(LinkAddress address) {
        Transport transport = providers.transport(address.uri().scheme());
        if (transport == null) {
            throw new RefusedException("the " + address.uri().scheme() + " transport has stopped");
        }
        return transport;
    }

    private static RefusedException refusal(LinkAddress address, IOException fault) {
        String advice = fault instanceof AccessDeniedException ? ". " + AddressSlot.advice(fault) : "";
        return new RefusedException("cannot open " + address.uri() + ": " + UserFiles.reason(fault) + advice, fault);
    }

    private @Nullable LinkAddress onPortOf(LinkAddress old) {
        return addresses.stream().filter(old::sharesPortWith).findFirst().orElse(null);
    }

    private boolean keeps(LinkAddress old) {
        LinkAddress next = onPortOf(old);
        return next != null && (next.opensLike(old) || retuned.containsKey(old));
    }

    /** Whether the wire at an address must close before one of the new addresses can open. */
    boolean displaces(LinkAddress old) {
        if (replacesListener && addresses.get(0).listensBeside(old)) {
            return true;
        }
        boolean isOpenAnew = port != null && addresses.get(0).sharesPortWith(old);
        return onPortOf(old) != null && !keeps(old) && !isOpenAnew;
    }

    /** Gives a wire that stays its new address and rate. */
    void applyTo(Wire wire) {
        LinkAddress next = onPortOf(wire.address);
        if (next != null && keeps(wire.address) && !next.equals(wire.address)) {
            Long bytesPerSecond = retuned.get(wire.address);
            wire.moveTo(next);
            if (bytesPerSecond != null) {
                wire.onBaudChanged(bytesPerSecond);
            }
        }
    }

    void applyToFirst(AddressSlot slot) {
        if (port != null) {
            slot.take(port);
        } else if (absence != null) {
            slot.failed(absence);
        }
    }

    /** Reverses the preparation, because the change was refused. Off the loop. */
    public void undo() {
        if (port != null) {
            Ports.discard(port);
        }
        for (LinkAddress old : retuned.keySet()) {
            try {
                tune(old);
            } catch (IOException | RefusedException e) {
                // The port or its transport has gone. It will be opened again with its old parameters.
            }
        }
    }
}
