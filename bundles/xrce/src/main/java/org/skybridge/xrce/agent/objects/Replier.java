package org.skybridge.xrce.agent.objects;

import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Sample;
import org.skybridge.xrce.stream.DeliveryReport;
import org.skybridge.xrce.stream.Streams;
import org.skybridge.xrce.wire.CdrReader;
import org.skybridge.xrce.wire.ReadData;

/**
 * A service that a device offers, while it reads its requests. The device echoes each request's identity, which holds
 * the router's number for the call.
 *
 * <pre>
 * identity: call u64 | zero[16]    then the request or the reply
 * </pre>
 */
final class Replier extends DeviceReader implements Server {
    private static final int IDENTITY_BYTES = 24;

    /** micro-ROS keeps 8 messages for all of its endpoints together. */
    private static final int CALLS_AT_ONCE = 4;

    private final CallBuffer buffer;
    private final Sample reply = new Sample();

    Replier(Streams streams, DeliveryReport report, ReadData read, Runnable onFinished) {
        super(streams, report, read, onFinished);
        buffer = new CallBuffer(streams.context, report);
    }

    void serve(Device device, Service service, String node) {
        // Of two overlapping calls, PX4 answers only the later.
        route = device.openServer(service, node, service.type().startsWith("px4_msgs/") ? 1 : CALLS_AT_ONCE, this);
    }

    @Override
    public boolean offer(long call, Sample request, long expiresNs) {
        Sample whole = buffer.around(IDENTITY_BYTES, request);
        if (whole == null) {
            return true;
        }
        whole.buffer().putLong(0, call);
        return offer(whole, expiresNs);
    }

    void onReply(CdrReader in, long receivedNs) {
        if (in.remaining() < IDENTITY_BYTES) {
            streams.context.drops().malformed.increment();
        } else if (route instanceof Replies replies) {
            reply.wrap(in.buffer(), in.position() + IDENTITY_BYTES, in.remaining() - IDENTITY_BYTES);
            replies.reply(in.buffer().getLong(in.position()), reply.stamp(in.encoding(), 0, 0, receivedNs));
        }
    }

    @Override
    public void close() {
        super.close();
        buffer.close();
    }
}
