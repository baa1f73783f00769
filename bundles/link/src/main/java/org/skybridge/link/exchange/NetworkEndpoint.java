package org.skybridge.link.exchange;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Network;

/**
 * An endpoint that the router has opened on a network. It outlives both the router and the network's engine.
 *
 * @param <R> the router's object
 * @param <N> the network's object
 */
class NetworkEndpoint<R, N extends Handle> implements Handle {
    /** What the network calls. Closing the endpoint closes this, and {@link NetworkEndpoints} decides what follows. */
    final RouterEnd<R> end;

    /** Null between two engines, or once it is closed. */
    @Nullable
    N onNetwork;

    private final Function<Network, N> opener;

    /** What the router has said between two engines. */
    private final List<Consumer<N>> untold = new ArrayList<>(0);

    private Set<String> nodes = Set.of();

    NetworkEndpoint(RouterEnd<R> end, Function<Network, N> opener) {
        this.end = end;
        this.opener = opener;
    }

    final void enter(Network network) {
        onNetwork = opener.apply(network);
        if (!nodes.isEmpty()) {
            name(network, nodes);
        }
        untold.forEach(this::tell);
        untold.clear();
    }

    /** Enters the next engine's network, while the router has the endpoint. */
    void moveTo(Network next) {
        enter(next);
    }

    /** Lets go of the engine's objects, without closing them. */
    void leave() {
        onNetwork = null;
    }

    final void tell(Consumer<N> statement) {
        if (onNetwork == null) {
            untold.add(statement);
        } else {
            statement.accept(onNetwork);
        }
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
