package org.skybridge.web.foxglove;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Predicate;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.Doctor;
import org.skybridge.internal.core.Router;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.channel.Survey;
import org.skybridge.web.viewer.Frames;

/** The services that one viewer may call, and its calls. A service stays advertised through its server's reboot. */
final class ServiceCalls implements Handle {
    private static final int MAX_SERVICES = 1024;
    private static final int MAX_CALLS = 64;
    private static final byte RESPONSE = 3;
    private static final byte[] ENCODING = Cdr.ENCODING.getBytes(StandardCharsets.US_ASCII);
    private static final int HEADER_BYTES = 3 * Integer.BYTES;

    /** The hashes are those of the request's and the reply's definitions. */
    private record Advertised(int id, Service service, String hashes) {}

    private record Call(int serviceId, int callId, CompletableFuture<Sample> reply) {}

    private final ChannelTable table;
    private final Predicate<String> writable;
    private final StatusMessages status;
    private final Map<String, Advertised> byName = new HashMap<>();
    private final List<Call> calls = new ArrayList<>();
    private Survey seen = Survey.NONE;
    private int lastId;

    ServiceCalls(ChannelTable table, Predicate<String> writable, StatusMessages status) {
        this.table = table;
        this.writable = writable;
        this.status = status;
    }

    /** The message has the service's id, the call's id, the encoding with its length, and the request. */
    void call(ByteBuffer message, long sentNs) {
        if (message.remaining() < HEADER_BYTES) {
            throw new RefusedException("a service call is cut short");
        }
        if (calls.size() == MAX_CALLS) {
            throw new RefusedException("a call was dropped, as " + MAX_CALLS + " are waiting for their replies");
        }
        int serviceId = message.getInt();
        int callId = message.getInt();
        CompletableFuture<Sample> reply;
        try {
            reply = start(serviceId, message, sentNs);
        } catch (RefusedException e) {
            reply = CompletableFuture.failedFuture(e);
        }
        calls.add(new Call(serviceId, callId, reply));
    }

    private CompletableFuture<Sample> start(int serviceId, ByteBuffer message, long sentNs) {
        Service service = byName.values().stream()
                .filter(advertised -> advertised.id == serviceId)
                .findAny()
                .orElseThrow(() -> new RefusedException("no service has the id " + Integer.toUnsignedString(serviceId)))
                .service();
        int length = message.getInt();
        if (length < 0 || length > message.remaining()) {
            throw new RefusedException("the call is cut short");
        }
        byte[] encoding = new byte[length];
        message.get(encoding);
        Cdr.require(new String(encoding, 0, Math.min(length, 32), StandardCharsets.UTF_8));
        Router router = table.gateway().router();
        if (router == null) {
            throw new RefusedException(Doctor.notServing("router"));
        }
        return router.call(service, Cdr.take(message, table.gateway().type(service.requestType()), sentNs));
    }

    /** Each survey is looked at, since definitions can come or change while the services stay the same. */
    @SuppressWarnings("ReferenceEquality")
    void catchUp(Frames out) {
        if (seen != table.survey()) {
            seen = table.survey();
            advertise(out);
        }
        for (Iterator<Call> waiting = calls.iterator();
                waiting.hasNext() && out.size() < FoxgloveSession.CHUNK_BYTES; ) {
            Call call = waiting.next();
            if (call.reply.isDone()) {
                waiting.remove();
                answer(call, out);
            }
        }
    }

    /** A viewer can call only a service whose definition it is given. */
    private void advertise(Frames out) {
        Map<String, Service> present = new LinkedHashMap<>();
        seen.services().forEach(info -> present.putIfAbsent(info.service().name(), info.service()));
        List<Object> added = new ArrayList<>();
        for (Service service : present.values()) {
            MessageType request = table.gateway().type(service.requestType());
            MessageType response = table.gateway().type(service.replyType());
            if (request == null || response == null || !writable.test(service.name())) {
                continue;
            }
            String hashes = request.hash() + response.hash();
            Advertised before = byName.get(service.name());
            if (before == null
                    ? byName.size() == MAX_SERVICES
                    : before.service.equals(service) && before.hashes.equals(hashes)) {
                continue;
            }
            if (before != null) {
                out.json(Map.of("op", "unadvertiseServices", "serviceIds", List.of(before.id)));
            }
            byName.put(service.name(), new Advertised(++lastId, service, hashes));
            added.add(Map.of(
                    "id", lastId,
                    "name", service.name(),
                    "type", service.type(),
                    "request", Cdr.describe(request),
                    "response", Cdr.describe(response)));
        }
        if (!added.isEmpty()) {
            out.json(Map.of("op", "advertiseServices", "services", added));
        }
    }

    private void answer(Call call, Frames out) {
        try {
            Sample reply = call.reply.join();
            ByteBuffer frame = out.binary(1 + HEADER_BYTES + ENCODING.length + Cdr.HEADER_BYTES + reply.length());
            frame.put(RESPONSE).putInt(call.serviceId).putInt(call.callId);
            Cdr.put(reply, frame.putInt(ENCODING.length).put(ENCODING));
        } catch (CompletionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            out.json(Map.of(
                    "op", "serviceCallFailure",
                    "serviceId", Integer.toUnsignedLong(call.serviceId),
                    "callId", Integer.toUnsignedLong(call.callId),
                    "message", String.valueOf(cause.getMessage())));
            // Lichtblick does not show a call's failure, and would wait without a word.
            status.error("a call failed: " + cause.getMessage());
        }
    }

    @Override
    public void close() {
        calls.forEach(call -> call.reply.cancel(false));
    }
}
