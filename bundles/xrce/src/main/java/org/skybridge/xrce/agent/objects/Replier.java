package org.skybridge.xrce.agent.objects;

import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Sample;
import org.skybridge.xrce.stream.StreamContext;
import org.skybridge.xrce.wire.CdrReader;

/**
 * A service that a device offers, while it reads its requests. The device echoes each request's identity, which holds
 * the router's number for the call.
 *
 * <pre>
 * identity: call u64 | zero[16]    then the request or the reply
 * </pre>
 */
final class Replier implements Server, Handle {
    private static final int IDENTITY_BYTES = 24;

    /** micro-ROS keeps 8 messages for all of its endpoints together. */
    private static final int CALLS_AT_ONCE = 4;

    private final StreamContext context;
    private final DeviceReader read;
    private final CallBuffer buffer;
    private final Replies replies;
    private final Sample reply = new Sample();

    Replier(StreamContext context, DeviceReader read, Device device, Service service, String node) {
        this.context = context;
        this.read = read;
        buffer = new CallBuffer(context, read.drops);
        // Of two overlapping calls, PX4 answers only the later.
        int atOnce = service.type().startsWith("px4_msgs/") ? 1 : CALLS_AT_ONCE;
        replies = device.openServer(service, node, atOnce, this);
    }

    @Override
    public boolean offer(long call, Sample request, long expiresNs) {
        Sample whole = buffer.around(IDENTITY_BYTES, request);
        if (whole == null) {
            return true;
        }
        whole.buffer().putLong(0, call);
        return read.offer(whole, expiresNs);
    }

    void onReply(CdrReader in, long receivedNs) {
        if (in.remaining() < IDENTITY_BYTES) {
            context.drops().malformed.increment();
            return;
        }
        reply.wrap(in.buffer(), in.position() + IDENTITY_BYTES, in.remaining() - IDENTITY_BYTES);
        replies.reply(in.buffer().getLong(in.position()), reply.stamp(in.encoding(), 0, 0, receivedNs));
    }

    @Override
    public void close() {
        replies.close();
        buffer.close();
    }
}
