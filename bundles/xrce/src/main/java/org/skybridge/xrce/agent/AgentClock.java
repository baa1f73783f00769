package org.skybridge.xrce.agent;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.xrce.stream.XrceDrops;
import org.skybridge.xrce.wire.CdrReader;

/** The time that devices are given: this host's, or the latest on a simulator's clock topic. */
final class AgentClock implements Sink, Handle {
    static final long UNKNOWN = -1;

    private static final String TYPE = "rosgraph_msgs/msg/Clock";

    private final LinkContext link;
    private final String topic;
    private final XrceDrops drops;
    private final FindingSet missing;
    private final CdrReader in = new CdrReader();
    private @Nullable Device device;
    private long simulatedNs = UNKNOWN;

    /** With an empty topic it gives this host's time. */
    AgentClock(LinkContext link, String topic, XrceDrops drops) {
        this.link = link;
        this.topic = topic;
        this.drops = drops;
        missing = new FindingSet(link.health());
    }

    void start() {
        if (!topic.isEmpty()) {
            device = link.exchange().openDevice("", 0);
            device.openReader(new Topic(0, topic, TYPE, new Qos(false, false, 1)), "", this);
        }
    }

    /** {@link #UNKNOWN} until the simulator has spoken: a device must not take up one time and then step to another. */
    long read() {
        if (topic.isEmpty()) {
            return link.wallNs(link.nowNs());
        }
        if (simulatedNs == UNKNOWN && missing.size() == 0) {
            String problem = "a device asks for the time, and gets none until something is published on " + topic;
            missing.raise("no_clock", topic, problem, "start the simulator, and route that topic to this link");
        }
        return simulatedNs;
    }

    @Override
    public boolean offer(Sample sample, long expiresNs) {
        ByteBuffer bytes = sample.buffer();
        // The reader takes its buffer for a little-endian one.
        boolean asStored = (sample.encoding() != Sample.Encoding.CDR_BE) == (bytes.order() == ByteOrder.LITTLE_ENDIAN);
        long timeNs = in.wrap(bytes, sample.offset(), sample.offset() + sample.length(), asStored)
                .timeNs();
        if (!in.ok() || timeNs < 0) {
            drops.malformed.increment();
            return true;
        }
        simulatedNs = timeNs;
        if (missing.size() > 0) {
            missing.close();
        }
        return true;
    }

    @Override
    public void close() {
        if (device != null) {
            device.close();
        }
    }
}
