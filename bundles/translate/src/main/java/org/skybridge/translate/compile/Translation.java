package org.skybridge.translate.compile;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.Layout;

/**
 * How one layout becomes another.
 *
 * @param problems why it does not; the converter then refuses every sample
 * @param replies for a service, converts its replies on their way back
 */
public record Translation(
        Layout from, Layout to, List<String> problems, Transform.Converter converter, Transform.Converter replies) {

    /** Refuses every sample. */
    public record Refusal(String refusal) implements Transform.Converter {
        @Override
        public @Nullable Sample convert(Sample sample) {
            return null;
        }
    }

    static Translation of(Layout from, Layout to, Transform.Converter converter) {
        return new Translation(from, to, List.of(), converter, Transform.Converter.UNCHANGED);
    }

    static Translation refused(Layout from, Layout to, List<String> problems) {
        return new Translation(
                from, to, problems, new Refusal(Differences.brief(problems, "; ")), Transform.Converter.UNCHANGED);
    }

    public boolean converts() {
        return problems.isEmpty();
    }

    /** Whether samples can pass as they are. */
    public boolean isUnchanged() {
        return converter == Transform.Converter.UNCHANGED && replies == Transform.Converter.UNCHANGED;
    }
}
