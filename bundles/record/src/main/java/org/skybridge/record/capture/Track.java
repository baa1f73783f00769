package org.skybridge.record.capture;

import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Qos;

/** The samples of one node in one encoding. Only its receiver and the queued blocks hold it, so none piles up. */
final class Track {
    /** What makes a channel of a file. */
    record Key(TopicId id, String type, Qos qos, boolean opaque) {}

    final Key key;

    /** Its place among the tracks of the block that it was last added to. The queue's monitor guards both fields. */
    int index;

    long latestNs;

    /** The length of its latest sample, which helps to tell its layout. */
    volatile int bytes;

    Track(TopicId id, String type, Qos qos, boolean opaque) {
        key = new Key(id, type, qos, opaque);
    }
}
