package org.skybridge.router.calls;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.text.Words;
import org.skybridge.router.vehicles.RoutedDevice;

/** Calls that the gateway itself makes, from the link {@code local}. Each has a client of its own, which ends with it. */
public final class LocalCalls implements Handle {
    private static final int MAX_PENDING = 256;

    private final CallResolver calls;
    private final RoutedDevice applications;
    private final Map<CallOrigin, CompletableFuture<Sample>> pending = new HashMap<>();

    public LocalCalls(CallResolver calls, RoutedDevice applications) {
        this.calls = calls;
        this.applications = applications;
    }

    /** The request is borrowed. */
    public CompletableFuture<Sample> call(Service service, Sample request) {
        if (pending.size() >= MAX_PENDING) {
            throw new RefusedException(MAX_PENDING + " calls are waiting for their replies already");
        }
        CallOrigin client = calls.openClient(applications, service, "");
        CompletableFuture<Sample> result = new CompletableFuture<>();
        pending.put(client, result);
        // Posted, since a result may come from within the server's own work, and a cancellation from any thread.
        var unused = result.whenComplete((reply, failure) -> calls.loop.post("end a local call", () -> {
            pending.remove(client);
            client.close();
        }));
        calls.settle();
        boolean routed = !client.routes.isEmpty();
        client.call(request, new Caller() {
            @Override
            public void onReply(Sample reply) {
                result.complete(new Sample()
                        .copy(reply.buffer(), reply.offset(), reply.length())
                        .stamp(reply.encoding(), reply.origin(), reply.sequence(), reply.receivedNs()));
            }

            @Override
            public void onFailure() {
                result.completeExceptionally(new RefusedException(Words.printable(whyFailed(client, routed))));
            }
        });
        return result;
    }

    /** The client has made only one call, so a drop on its routes is that call's. */
    private static String whyFailed(CallOrigin client, boolean routed) {
        String name = client.service.name();
        if (!routed) {
            return "no route leads from local to a server of " + name + " with the type " + client.service.type()
                    + "; it needs a rule such as {from: local, to: LINK, topic: " + name + "}";
        }
        for (CallRoute route : client.routes) {
            for (String reason : route.losses.byReason().keySet()) {
                return "the call of " + name + " on " + route.server.owner() + " was dropped as " + reason;
            }
        }
        return "no server of " + name + " is there to answer";
    }

    /** Ends the calls that are under way. The next router cannot take them, as their callers are this one's classes. */
    @Override
    public void close() {
        calls.closeEndsOf(applications);
        List.copyOf(pending.values())
                .forEach(call ->
                        call.completeExceptionally(new RefusedException("the router stopped before a reply came")));
    }
}
