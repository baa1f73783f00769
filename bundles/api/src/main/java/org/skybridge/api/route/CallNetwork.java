package org.skybridge.api.route;

import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;

/**
 * The services of a {@link Network}. Its own clients never reach its own servers. On the loop. Both methods throw
 * {@link RefusedException} past a limit.
 */
@ConsumerType
public interface CallNetwork {
    /** A client on the network. It hands each call to one of the servers there, and has no room while it has none. */
    @ConsumerType
    interface Client extends Server, Handle {}

    /** A caller that the network's next engine can answer, if this one is replaced while the call is under way. */
    @ConsumerType
    interface ReturnAddress extends Caller {
        /** For {@link #resumeCall}. It is made of JDK and API types. */
        Object save();
    }

    /** The caller that a {@link ReturnAddress} of the engine before stands for, at a server that is open again. */
    default Caller resumeCall(Handle server, Object address) {
        return reply -> {};
    }

    /** Serves the network's callers until the handle is closed. The requests stay the router's. */
    Handle openServer(Service service, Mark mark, Requests requests);

    /** The replies stay the router's. */
    Client openClient(Service service, Replies replies);
}
