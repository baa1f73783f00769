package org.skybridge.sim;

import static org.skybridge.sim.machine.World.MS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;

/** One topic's way from one peer to another, and all that has been published on it. */
final class Flow {
    static final String TYPE = "sim/msg/Blob";

    /** One sample. A time of -1 has not come. */
    static final class Entry {
        final Flow flow;
        final int id;
        final int length;
        final long publishedNs;
        final Party writer;
        final int life;
        long arrivedNs = -1;
        long readNs = -1;
        boolean written;
        boolean delivered;

        /** Nothing has happened that would excuse its loss. */
        boolean owed;

        Entry(Flow flow, Party writer, int id, int length, long publishedNs) {
            this.flow = flow;
            this.id = id;
            this.length = length;
            this.publishedNs = publishedNs;
            this.writer = writer;
            life = writer.life;
        }

        @Override
        public String toString() {
            return "sample " + id + " of " + flow + ", published at " + publishedNs / MS + " ms,";
        }
    }

    final Party source;
    final Party sink;
    final String topic;
    final boolean reliable;
    final int maxBytes;
    final List<Entry> entries = new ArrayList<>();

    /** By the life of its source. Each life has a writer of its own, and no order holds between two. */
    final Map<Integer, Integer> lastDeliveredIds = new HashMap<>();

    /** When its route was taken out of the file, or -1. */
    long unroutedNs = -1;

    /** Whether its reader asks for every sample, and not for the last ten. */
    boolean keepsAll;

    long lastDeliveryNs;

    private long interruptedNs;
    private int deliveredSince;

    Flow(Party source, Party sink, String topic, boolean reliable, int maxBytes) {
        this.source = source;
        this.sink = sink;
        this.topic = topic;
        this.reliable = reliable;
        this.maxBytes = maxBytes;
    }

    Topic toTopic(int depth) {
        return new Topic(0, topic, TYPE, new Qos(reliable, false, depth));
    }

    void add(Entry entry) {
        entry.owed = deliveredSince > 0;
        entries.add(entry);
    }

    /** Excuses what is under way, and all that follows until a later sample gets through. */
    void interrupt(long nowNs) {
        interruptedNs = nowNs;
        deliveredSince = 0;
        entries.forEach(entry -> entry.owed &= entry.delivered);
    }

    void onDelivered(Entry entry, long nowNs) {
        lastDeliveryNs = nowNs;
        entry.delivered = true;
        lastDeliveredIds.put(entry.life, entry.id);
        if (entry.writer == source && entry.publishedNs > interruptedNs && deliveredSince++ == 0) {
            entries.forEach(later -> later.owed |= later.writer == source && later.id > entry.id);
        }
    }

    /** Whether so many samples, published since this time and since any interruption, have arrived. */
    boolean hasDelivered(int samples, long sinceNs) {
        int count = 0;
        for (int i = entries.size() - 1; i >= 0 && count < samples && entries.get(i).publishedNs >= sinceNs; i--) {
            count += entries.get(i).delivered ? 1 : 0;
        }
        return count == samples && deliveredSince >= samples;
    }

    List<Entry> missing() {
        return entries.stream().filter(entry -> entry.owed && !entry.delivered).toList();
    }

    @Override
    public String toString() {
        return topic + " (" + source + " to " + sink + (reliable ? ", reliable)" : ")");
    }
}
