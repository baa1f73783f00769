package org.skybridge.router.forwarding;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.internal.types.Library;
import org.skybridge.router.rules.KnownTypes;

/**
 * Holds one route's samples against the size that their definition gives. A device reads a sample with no check, so it
 * gets none of another size. Any other reader may have been built like the sender, and gets the sample as it is.
 */
final class SizeCheck {
    private static final String CODE = "wrong_size";

    /** What the route makes of its samples. Call {@link #recheck} after changing it. */
    Transform.Conversion conversion;

    /** What every sample should have, or {@link TopicSpec#VARIABLE}. */
    private int size;

    private final KnownTypes types;
    private final TopicSource source;
    private final RouteTarget target;
    private final FindingSet findings;

    SizeCheck(KnownTypes types, TopicSource source, RouteTarget target, Transform.Conversion conversion) {
        this.types = types;
        this.conversion = conversion;
        this.source = source;
        this.target = target;
        findings = new FindingSet(source.link.health);
        recheck();
    }

    /** The definitions or the conversion may have changed. */
    void recheck() {
        // As in uORB, an application's topic has no version in its name.
        List<String> names = new ArrayList<>(2);
        if (!source.link.isLocal()) {
            names.add(source.topic.name());
        }
        if (!target.link.isLocal()) {
            names.add(target.topic.name());
        }
        // A converter knows the sizes that it takes.
        boolean unchanged = conversion.converter() == Transform.Converter.UNCHANGED;
        int bytes = unchanged ? types.sizeOf(conversion.from(), names) : TopicSpec.VARIABLE;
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
            if (toDevice || target.isReader || !target.topic.name().startsWith("/")) {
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
                    source.label() + " to " + target.owner,
                    source.topic.name() + " has samples of " + sample.length() + " bytes, but the definition of "
                            + source.topic.type() + " gives " + size + "; "
                            + (toDevice ? "they are kept from " : "they pass unchanged to ") + target.owner,
                    "The sender was likely built with another version of the message. Name the nodes' definitions with"
                            + " --types and the device's with --device-types, or use the same for both.");
        }
        return !toDevice;
    }

    void close() {
        findings.close();
    }
}
