package org.skybridge.link.exchange;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.CallNetwork.ReturnAddress;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;

/** The unanswered calls that came to one server on a network. They are answered through the engine of the day. */
final class PendingCalls extends RouterEnd.OfRequests {
    private final Set<Pending> calls = new LinkedHashSet<>();

    PendingCalls(DropReport counting) {
        super(counting);
    }

    /** Notes each call on its way to the router. */
    @Override
    public void call(Sample request, Caller caller) {
        super.call(request, caller instanceof ReturnAddress address ? new Pending(address) : caller);
    }

    /** Lets go of every object of the engine. */
    void leave() {
        calls.forEach(call -> call.caller = null);
    }

    /** Opens the server on an engine's network, and gives that engine the calls which the one before it left. */
    Handle serveOn(CallNetwork network, Service service, Mark mark) {
        Handle server = network.openServer(service, mark, this);
        for (Pending call : List.copyOf(calls)) {
            call.caller = network.resumeCall(server, call.address);
            if (call.reply != null) {
                call.onReply(call.reply);
            }
        }
        return server;
    }

    private final class Pending implements Caller {
        final Object address;

        /** Null between two engines. */
        @Nullable
        Caller caller;

        /** One that came between two engines. */
        @Nullable
        Sample reply;

        Pending(ReturnAddress caller) {
            this.caller = caller;
            address = caller.save();
            calls.add(this);
        }

        @Override
        public void onReply(Sample answer) {
            if (caller == null) {
                reply = answer.duplicate();
            } else {
                calls.remove(this);
                caller.onReply(answer);
            }
        }

        @Override
        public void onFailure() {
            calls.remove(this);
            if (caller != null) {
                caller.onFailure();
            }
        }
    }
}
