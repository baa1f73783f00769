package org.skybridge.translate.program;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;

/**
 * Converts samples from one layout to another. It allocates only when a sample is larger than any before, and looks
 * nothing up. It is made on any thread, and then runs on the loop alone.
 */
public final class Program implements Transform.Converter {
    private final Scan scan;
    private final Step[] steps;
    private final int size;
    private final String wrongSize;
    private final Workspace work = new Workspace();
    private final Sample converted = new Sample();

    public Program(Layout source, StepList list) {
        scan = list.scan;
        steps = list.steps();
        size = source.fixedSize();
        wrongSize = "it does not have the " + size + " bytes of the sender's layout";
        if (size > 0) {
            work.length = size;
            scan.run(work);
        }
    }

    @Override
    public @Nullable Sample convert(Sample sample) {
        work.begin(sample);
        boolean good = accepts(sample) && Step.runAll(steps, work);
        ByteBuffer output = work.end();
        return good
                ? converted
                        .wrap(output, 0, work.written)
                        .stamp(sample.encoding(), sample.origin(), sample.sequence(), sample.receivedNs())
                : null;
    }

    private boolean accepts(Sample sample) {
        if (sample.encoding() == Sample.Encoding.OPAQUE) {
            return work.refuse("it is not CDR");
        }
        if (size > 0) {
            return work.length == size || work.length == Library.padded(size) || work.refuse(wrongSize);
        }
        return scan.run(work) && (work.length <= Library.padded(work.position) || work.refuse(Workspace.MALFORMED));
    }

    @Override
    public String refusal() {
        return work.refusal;
    }
}
