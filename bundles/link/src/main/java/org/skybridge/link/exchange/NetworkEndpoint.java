package org.skybridge.link.exchange;

import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Network;

/** An endpoint that the router has opened on a network. It outlives both the router and the network's engine. */
class NetworkEndpoint<R> implements Handle {
    /** What the network calls. Closing the endpoint closes this, and {@link NetworkEndpoints} decides what follows. */
    final RouterEnd<R> end;

    /** Null between two engines, or once it is closed. */
    @Nullable
    Handle onNetwork;

    private final Function<Network, Handle> opener;
    private Set<String> nodes = Set.of();

    NetworkEndpoint(RouterEnd<R> end, Function<Network, Handle> opener) {
        this.end = end;
        this.opener = opener;
    }

    void enter(Network network) {
        onNetwork = opener.apply(network);
        if (!nodes.isEmpty()) {
            name(network, nodes);
        }
    }

    /** Enters the next engine's network, while the router has the endpoint. */
    void moveTo(Network next) {
        enter(next);
    }

    /** Lets go of the engine's object, without closing it. */
    void leave() {
        onNetwork = null;
    }

    final void name(@Nullable Network network, Set<String> newNodes) {
        nodes = newNodes;
        if (network != null && onNetwork != null) {
            network.nameNodes(onNetwork, nodes);
        }
    }

    /** Whether the next router may have it. */
    boolean isWorthKeeping() {
        return true;
    }

    @Override
    public final void close() {
        end.close();
    }
}
