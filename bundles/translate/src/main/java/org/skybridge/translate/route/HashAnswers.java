package org.skybridge.translate.route;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.types.Layout;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.device.FormatMessages;

/**
 * Puts the nodes' hash into a firmware's answer, if the gateway converts that topic for them. px4-ros2-interface-lib
 * asks when a mode starts, and stops unless the hash is its own. These few samples are no part of a flight's traffic.
 */
record HashAnswers(TranslationTable table, Transform.Crossing crossing) implements Transform.Converter {

    @Override
    public Sample convert(Sample sample) {
        FormatMessages.Answer answer = FormatMessages.answer(sample);
        Layout own = answer == null || !answer.success() ? null : firmwaresLayout(answer);
        if (answer == null || own == null) {
            return sample;
        }
        boolean command = answer.name().contains("fmu/in/");
        Topic topic = new Topic(0, "/" + answer.uorbTopic(), own.name(), Qos.DEFAULT);
        return Form.on(new Transform.End(crossing.to().link(), null, topic), own, table).stream()
                .limit(1)
                .map(Form::layout)
                .filter(nodes -> (command ? table.get(nodes, own, true) : table.get(own, nodes, false)).converts())
                .map(nodes -> FormatMessages.withHash(sample, table.px4Hash(nodes)))
                .findFirst()
                .orElse(sample);
    }

    /** The hash leaves out the type's name, so two types may share it. */
    private @Nullable Layout firmwaresLayout(FormatMessages.Answer answer) {
        return table.byPx4Hash(answer.hash()).stream()
                .min(Comparator.comparing((Layout layout) ->
                                !FormatMessages.uorbTopicOf(layout.name()).equals(answer.uorbTopic()))
                        .thenComparing(layout -> !table.library
                                .ofLink(crossing.from().link(), layout.name())
                                .contains(layout)))
                .orElse(null);
    }
}
