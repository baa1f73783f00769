package org.skybridge.link.exchange;

import java.util.Objects;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Mark;

/** A service's server on a network. Calls that are under way when the engine is replaced are answered by the next. */
final class ServerEndpoint extends NetworkEndpoint<Requests, Handle> {
    private final PendingCalls pending;

    ServerEndpoint(Service service, Mark mark, PendingCalls pending) {
        super(pending, network -> pending.serveOn(Objects.requireNonNull(network.calls()), service, mark));
        this.pending = pending;
    }

    @Override
    void leave() {
        super.leave();
        pending.leave();
    }
}
