package org.skybridge.router.forwarding;

import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.types.Library;

/**
 * Holds one route's samples against the size that their definition gives. A device reads a sample with no check, so it
 * gets none of another size. Any other reader may have been built like the sender, and gets the sample as it is.
 */
final class SizeCheck {
    private static final String CODE = "wrong_size";

    /** What every sample should have, or {@link TopicSpec#VARIABLE}. */
    private int size;

    private final TopicSource source;
    private final RouteTarget target;
    private final FindingSet findings;

    SizeCheck(TopicSource source, RouteTarget target) {
        this.source = source;
        this.target = target;
        findings = new FindingSet(source.link.health);
    }

    void expect(int bytes) {
        if (bytes != size) {
            size = bytes;
            findings.close();
        }
    }

    /** Whether the sample may pass. It may cut the padding off the sample, which must be the route's own copy. */
    boolean passes(Sample sample) {
        return size == TopicSpec.VARIABLE || sample.length() == size || passesWithOtherSize(sample);
    }

    private boolean passesWithOtherSize(Sample sample) {
        boolean toDevice = target.leadsToDevice();
        if (sample.length() == Library.padded(size)) {
            // ROS ignores padding, and for a sender of another release these bytes are data.
            if (toDevice || target.isReader() || !target.topic().name().startsWith("/")) {
                sample.wrap(sample.buffer(), sample.offset(), size);
            }
            return true;
        }
        if (toDevice) {
            source.link.wrongSize.increment();
        }
        if (findings.size() == 0) {
            findings.raise(
                    CODE,
                    source.label() + " to " + target.owner(),
                    source.topic.name() + " has samples of " + sample.length() + " bytes, but the definition of "
                            + source.topic.type() + " gives " + size + "; "
                            + (toDevice ? "they are kept from " : "they pass unchanged to ") + target.owner(),
                    "The sender was likely built with another version of the message. Name the nodes' definitions with"
                            + " --types and the device's with --device-types, or use the same for both.");
        }
        return !toDevice;
    }

    void close() {
        findings.close();
    }
}
