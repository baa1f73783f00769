package org.skybridge.xrce.agent.objects;

import java.util.ArrayDeque;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Requests;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.topic.Sample;
import org.skybridge.xrce.stream.DeliveryReport;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.ReadData;
import org.skybridge.xrce.wire.Xrce;

/** A device's client of a service. A reply starts with the four bytes of the request that it answers. */
final class Requester implements Handle {
    private final Streams streams;
    private final Requests calls;
    private final DeliveryReport drops;
    private final Supplier<@Nullable ReadData> read;
    private final CallBuffer buffer;
    private final Sample request = new Sample();

    /** As many as were ever under way at once, which the router bounds. */
    private final ArrayDeque<Call> idle = new ArrayDeque<>();

    private long sequence;

    Requester(Streams streams, Requests calls, DeliveryReport drops, Supplier<@Nullable ReadData> read) {
        this.drops = drops;
        this.streams = streams;
        this.calls = calls;
        this.read = read;
        buffer = new CallBuffer(streams.context, drops);
    }

    void onRequest(int id, CdrReader in, long receivedNs) {
        Call call = idle.isEmpty() ? new Call() : idle.remove();
        call.id = id;
        request.wrap(in.buffer(), in.position(), in.remaining());
        calls.call(request.stamp(in.encoding(), 0, ++sequence, receivedNs), call);
    }

    private void send(int id, Sample reply) {
        ReadData wanted = read.get();
        if (wanted == null) {
            drops.dropped(DropReason.REPLY_NOT_READ, 1);
            return;
        }
        Sample whole = buffer.around(Xrce.REQUEST_BYTES, reply);
        if (whole == null) {
            return;
        }
        if (drops.dropsOversize(streams, wanted.stream(), whole)) {
            // A reply cannot wait, but the next one may then fit.
            streams.measuresFor(wanted.stream(), whole.length());
        } else {
            whole.buffer().putInt(0, Integer.reverseBytes(id));
            streams.sendReply(wanted.stream(), wanted.request(), whole, drops);
        }
    }

    @Override
    public void close() {
        calls.close();
        buffer.close();
        drops.close();
    }

    private final class Call implements Caller {
        int id;

        @Override
        public void onReply(Sample reply) {
            send(id, reply);
            idle.add(this);
        }

        /** XRCE has no way to say so. */
        @Override
        public void onFailure() {
            idle.add(this);
        }
    }
}
