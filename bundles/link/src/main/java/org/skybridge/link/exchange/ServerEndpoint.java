package org.skybridge.link.exchange;

import java.util.Objects;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;

/** A service's server on a network. Calls that are under way when the engine is replaced are answered by the next. */
final class ServerEndpoint extends NetworkEndpoint<Requests> {
    private final PendingCalls pending;

    ServerEndpoint(Service service, Mark mark, RouterEnd.OfRequests end, PendingCalls pending) {
        super(end, network -> {
            CallNetwork calls = Objects.requireNonNull(network.calls());
            Handle server = calls.openServer(service, mark, pending.trackedBefore(end));
            pending.resume(address -> calls.resumeCall(server, address));
            return server;
        });
        this.pending = pending;
    }

    @Override
    void leave() {
        super.leave();
        pending.leave();
    }
}
