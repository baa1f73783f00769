package org.skybridge.translate.route;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.translate.compile.Translation;

/** Takes each sample for the first of several layouts that its size fits, since that is all that a Humble node shows. */
final class BySize implements Transform.Converter {
    private final Layout[] layouts;
    private final Transform.Converter[] converters;
    private final Transform.Converter otherwise;
    private final Sample unpadded = new Sample();
    private Transform.Converter last;

    private BySize(Map<Layout, Transform.Converter> choices, Transform.Converter otherwise) {
        layouts = choices.keySet().toArray(Layout[]::new);
        converters = choices.values().toArray(Transform.Converter[]::new);
        this.otherwise = otherwise;
        last = otherwise;
    }

    /** The translations lead to one layout, and the likeliest source comes first. */
    static Transform.Converter of(List<Translation> translations) {
        Map<Integer, Translation> bySize = new LinkedHashMap<>();
        translations.forEach(
                translation -> bySize.putIfAbsent(translation.from().fixedSize(), translation));
        Translation first = translations.get(0);
        if (bySize.size() == 1 || first.from().fixedSize() == 0) {
            return first.converter();
        }
        Map<Layout, Transform.Converter> choices = new LinkedHashMap<>();
        bySize.values().forEach(translation -> choices.put(translation.from(), translation.converter()));
        return new BySize(choices, new Translation.Refusal("its size is that of no known layout"));
    }

    /** Keeps from a device the samples that may have one of these layouts. Any other may be built like the device. */
    static Transform.Converter refusing(List<Layout> layouts, String reason) {
        Map<Layout, Transform.Converter> choices = new LinkedHashMap<>();
        layouts.forEach(layout -> choices.put(layout, new Translation.Refusal(reason)));
        return layouts.isEmpty() ? UNCHANGED : new BySize(choices, UNCHANGED);
    }

    @Override
    public @Nullable Sample convert(Sample sample) {
        for (int i = 0; i < layouts.length; i++) {
            if (Library.fits(layouts[i], sample.length())) {
                last = converters[i];
                int size = layouts[i].fixedSize();
                return last != UNCHANGED || size == 0
                        ? last.convert(sample)
                        : unpadded.wrap(sample.buffer(), sample.offset(), size)
                                .stamp(sample.encoding(), sample.origin(), sample.sequence(), sample.receivedNs());
            }
        }
        last = otherwise;
        return otherwise.convert(sample);
    }

    @Override
    public String refusal() {
        return last.refusal();
    }
}
