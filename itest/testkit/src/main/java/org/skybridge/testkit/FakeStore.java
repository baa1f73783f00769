package org.skybridge.testkit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Store;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Sample;

/** Keeps slots in memory. Hand it to the next {@link FakeLink} to restart an engine. */
public final class FakeStore implements Store {
    public final List<FakeSlot> slots = new ArrayList<>();

    /** What a new process would find now: copies of the valid slots, with these peers in place of theirs. */
    public FakeStore afterKill(Function<Peer, Peer> newPeer) {
        FakeStore next = new FakeStore();
        for (FakeSlot slot : slots) {
            if (slot.valid) {
                FakeSlot copy = next.open(newPeer.apply(slot.peer));
                System.arraycopy(slot.numbers, 0, copy.numbers, 0, NUMBERS);
                copy.save(slot.record.clone());
                slot.histories.forEach((writer, samples) -> copy.histories.put(writer, new ArrayList<>(samples)));
            }
        }
        return next;
    }

    @Override
    public long uptimeNs(long monotonicNs) {
        return monotonicNs;
    }

    @Override
    public List<Slot> inherit() {
        slots.removeIf(slot -> !slot.valid);
        return List.copyOf(slots);
    }

    @Override
    public FakeSlot open(Peer peer) {
        FakeSlot slot = new FakeSlot(peer);
        slots.add(slot);
        return slot;
    }

    @Override
    public FakeSlot open() {
        return open(null);
    }

    /** A slot that a test may read and spoil. */
    public final class FakeSlot implements Slot {
        public final int[] numbers = new int[NUMBERS];
        public boolean valid;
        private final Map<Integer, List<Sample>> histories = new HashMap<>();
        private final Peer peer;
        private byte[] record = new byte[0];
        private Device kept;

        private FakeSlot(Peer peer) {
            this.peer = peer;
        }

        @Override
        public Peer peer() {
            return peer;
        }

        @Override
        public int get(int index) {
            return numbers[index];
        }

        @Override
        public void set(int index, int number) {
            numbers[index] = number;
        }

        @Override
        public History history(int writer, int depth) {
            List<Sample> kept = histories.computeIfAbsent(writer, unused -> new ArrayList<>());
            return new History() {
                @Override
                public List<Sample> samples() {
                    return List.copyOf(kept);
                }

                @Override
                public void add(Sample sample) {
                    // Reusing the oldest keeps this out of the tests of allocation.
                    kept.add((kept.size() < depth ? new Sample() : kept.remove(0))
                            .copy(sample.buffer(), sample.offset(), sample.length())
                            .stamp(sample.encoding(), 0, 0, 0));
                }

                @Override
                public void close() {
                    histories.remove(writer);
                }
            };
        }

        @Override
        public byte[] record() {
            return record;
        }

        @Override
        public void invalidate() {
            valid = false;
        }

        @Override
        public void save(byte[] next) {
            record = next;
            valid = true;
        }

        @Override
        public void keep(Device device) {
            kept = device;
        }

        @Override
        public Device kept() {
            return kept;
        }

        @Override
        public void discard() {
            slots.remove(this);
        }
    }
}
