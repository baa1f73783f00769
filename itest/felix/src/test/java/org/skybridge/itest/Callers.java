package org.skybridge.itest;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.skybridge.api.call.Service;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsService;

/** Clients of every protocol in one form. Each is returned once it has found a server. */
final class Callers {
    /** A call's result is null for as long as it has no reply. */
    interface Caller extends Function<byte[], Supplier<byte[]>> {}

    private Callers() {}

    static Caller on(Background threads, DdsPeer peer, Service service) {
        DdsService.Client client = new DdsService.Client(peer, service).listen();
        threads.await("a server of " + service.name() + " in DDS", () -> client.servers() == 1);
        return request -> {
            long number = client.call(request);
            return () -> client.replies.get(number);
        };
    }

    static Caller on(Background threads, RmwZenohNode node, Service service) {
        threads.await("a server of " + service.name() + " in Zenoh", () -> node.seesServer(service));
        return of(request -> node.call(service, request));
    }

    /** XRCE does not tell a device of servers. */
    static Caller on(XrceDevice device, Service service) {
        return of(device.client(service));
    }

    private static Caller of(Function<byte[], CompletableFuture<byte[]>> client) {
        return request -> {
            CompletableFuture<byte[]> reply = client.apply(request);
            return () -> reply.getNow(null);
        };
    }

    /** Returns the reply. It calls again for each call that the gateway has counted as expired. */
    static byte[] call(Background threads, String what, Caller caller, byte[] request, ExpiredSamples expired) {
        List<Supplier<byte[]>> calls = new ArrayList<>(List.of(caller.apply(request)));
        return await(threads, what, () -> {
            byte[] reply = calls.get(calls.size() - 1).get();
            if (reply == null && expired.accountFor(calls.size())) {
                calls.add(caller.apply(request));
            }
            return reply;
        });
    }

    static byte[] await(Background threads, String what, Supplier<byte[]> call) {
        threads.await("the reply to " + what, () -> call.get() != null);
        return call.get();
    }
}
