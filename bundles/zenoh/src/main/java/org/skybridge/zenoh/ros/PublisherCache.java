package org.skybridge.zenoh.ros;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.Slab;

/** A durable writer's newest samples, numbered from 1. Each slot grows to the largest sample that it has held. */
final class PublisherCache implements Handle {
    private final Buffers buffers;
    private final @Nullable Slot[] slots;
    private long firstOffered = 1;
    private long firstOfferedBefore = 1;

    /** One sample, with the time that it was first sent under. */
    static final class Slot {
        final Sample value = new Sample();
        long wallNs;

        private final Slab slab;

        private Slot(Buffers buffers) {
            slab = new Slab(buffers);
        }
    }

    PublisherCache(Buffers buffers, int depth) {
        this.buffers = buffers;
        this.slots = new Slot[depth];
    }

    /** Keeps a copy of the value. Returns false if the buffer budget is spent. */
    boolean add(long sequence, Sample value, long wallNs) {
        int index = (int) (sequence % slots.length);
        Slot slot = slots[index];
        if (slot == null) {
            slot = new Slot(buffers);
            slots[index] = slot;
        }
        if (!slot.slab.reserve(value.length(), 0)) {
            return false;
        }
        slot.slab.buffer().put(0, value.buffer(), value.offset(), value.length());
        slot.value.wrap(slot.slab.buffer(), 0, value.length()).stamp(value.encoding(), 0, sequence, value.receivedNs());
        slot.wallNs = wallNs;
        return true;
    }

    /** Null if that sample is withheld, or no longer kept. */
    @Nullable
    Slot find(long sequence) {
        Slot slot = sequence < firstOffered ? null : slots[(int) (sequence % slots.length)];
        return slot != null && slot.value.sequence() == sequence ? slot : null;
    }

    int depth() {
        return slots.length;
    }

    void withholdUpTo(long sequence) {
        firstOfferedBefore = firstOffered;
        firstOffered = sequence + 1;
    }

    void restore() {
        firstOffered = firstOfferedBefore;
    }

    @Override
    public void close() {
        Arrays.stream(slots).filter(Objects::nonNull).forEach(slot -> slot.slab.release());
        Arrays.fill(slots, null);
    }
}
