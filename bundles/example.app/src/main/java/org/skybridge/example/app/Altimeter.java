package org.skybridge.example.app;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.Subscription;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;

/**
 * Polls {@code /altitude_m} and publishes {@code /altitude_ft}, both {@code std_msgs/msg/Float32}.
 *
 * <p>The reference is static, so an update of the registry makes a new instance. That subscribes under the same reader
 * name, and so carries on with the first sample that this one did not read.
 */
@Component(immediate = true)
public final class Altimeter {
    private static final float FEET_PER_METRE = 3.28084f;
    private static final Qos QOS = new Qos(true, false, 256);
    private static final Duration PATIENCE = Duration.ofHours(1);

    private final Subscription metres;
    private final Publisher feet;
    private final Thread thread = new Thread(this::convert, "example-altimeter");
    private volatile boolean stopping;

    @Activate
    public Altimeter(@Reference Registry registry) {
        feet = registry.advertise(
                TopicId.fromLocal("/altitude_ft"), new TopicSpec("std_msgs/msg/Float32", Float.BYTES, QOS));
        metres = registry.subscribe(TopicId.toLocal("/altitude_m"), "example-altimeter");
        metres.reserve(QOS.depth());
        thread.start();
    }

    private void convert() {
        Sample in = new Sample();
        ByteBuffer body = ByteBuffer.allocate(Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Sample out = new Sample().wrap(body, 0, Float.BYTES);
        try {
            while (!stopping) {
                if (metres.poll(PATIENCE) && metres.update(in) && isFloat(in)) {
                    body.putFloat(0, valueOf(in) * FEET_PER_METRE);
                    // Keeping the time of arrival lets a route's max_age cover the wait here too.
                    feet.publish(out.stamp(Sample.Encoding.CDR_LE, 0, 0, in.receivedNs()));
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static boolean isFloat(Sample sample) {
        return sample.encoding() != Sample.Encoding.OPAQUE && sample.length() >= Float.BYTES;
    }

    private static float valueOf(Sample sample) {
        ByteOrder order = sample.encoding() == Sample.Encoding.CDR_BE ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        return sample.buffer().order(order).getFloat(sample.offset());
    }

    /** The publisher closes last, so that a sample which has been read is also published. */
    @Deactivate
    void deactivate() throws InterruptedException {
        stopping = true;
        metres.close();
        thread.join();
        feet.close();
    }
}
