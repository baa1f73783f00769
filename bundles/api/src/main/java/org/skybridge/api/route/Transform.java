package org.skybridge.api.route;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/**
 * Converts samples between a device and a network, and may give them another name, type and hash there. Register one as
 * a service; the first that answers for a topic is used. On the loop, so it must not block.
 *
 * <p>The router asks when it resolves routes, never for a sample. Register the service again to have it ask again. While
 * a transform is away, the topics that it has answered for are not carried, since their readers could misread them.
 */
@ConsumerType
public interface Transform {
    /** Which way a topic crosses. */
    enum Direction {
        FROM_DEVICE,
        TO_DEVICE
    }

    /**
     * A device's writer or reader that a rule joins to a network.
     *
     * @param topic as it would be on the network with no transform
     */
    record Crossing(String link, String device, Direction direction, Topic topic) {}

    /**
     * One form of a topic on the network. A route stays open, and keeps its queue, while its form stays equal.
     *
     * @param topic its hash, if it has one, is announced in place of the one that the type's definition gives
     */
    record Form(Topic topic, Converter converter) {}

    /** Converts in the direction of its crossing. It should allocate nothing. */
    @ConsumerType
    interface Converter {
        /**
         * Returns the converted sample, which the router borrows until the next call, with the stamp of the given one.
         * Null drops the sample, and the router counts that. A sample whose sink had no room is converted again.
         */
        @Nullable
        Sample convert(Sample sample);
    }

    /**
     * The forms in which the network gets the topic, or in which it is taken from the network; each has a name of its
     * own. An empty list carries nothing, and null leaves the topic as it is. A rule that denies a form's name wins.
     */
    @Nullable
    List<Form> forms(Crossing crossing);
}
