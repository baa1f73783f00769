package org.skybridge.link.exchange;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Requests;
import org.skybridge.api.route.CallNetwork.ReturnAddress;
import org.skybridge.api.topic.Sample;

/** The unanswered calls that came to one server on a network. They are answered through the engine of the day. */
final class PendingCalls {
    private final Set<Pending> calls = new LinkedHashSet<>();

    /** Notes each call on its way to the router. */
    Requests trackedBefore(Requests router) {
        return new Requests() {
            @Override
            public void call(Sample request, Caller caller) {
                router.call(request, track(caller));
            }

            @Override
            public void close() {
                router.close();
            }
        };
    }

    private Caller track(Caller caller) {
        if (caller instanceof ReturnAddress address) {
            Pending call = new Pending(address);
            calls.add(call);
            return call;
        }
        return caller;
    }

    /** Lets go of every object of the engine. */
    void leave() {
        calls.forEach(call -> call.caller = null);
    }

    /** The function makes the next engine's caller from a saved address. */
    void resume(Function<Object, Caller> resumer) {
        for (Pending call : List.copyOf(calls)) {
            call.caller = resumer.apply(call.address);
            if (call.reply != null) {
                call.onReply(call.reply);
            }
        }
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
        }

        @Override
        public void onReply(Sample answer) {
            if (caller == null) {
                reply = new Sample()
                        .copy(answer.buffer(), answer.offset(), answer.length())
                        .stamp(answer.encoding(), answer.origin(), answer.sequence(), answer.receivedNs());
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
