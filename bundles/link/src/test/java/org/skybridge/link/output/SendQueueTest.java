package org.skybridge.link.output;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.Test;
import org.skybridge.api.health.DropReason;
import org.skybridge.scheduler.BufferBudget;

/** Random frames, writes and expiries against a stream, which must stay whole. */
public class SendQueueTest {
    private static final int FRAMES = 200;

    private static final class Line implements WritableByteChannel {
        final ByteBuffer taken = ByteBuffer.allocate(1 << 20);
        int room;

        @Override
        public int write(ByteBuffer source) {
            int count = Math.min(room, source.remaining());
            taken.put(source.slice(source.position(), count));
            source.position(source.position() + count);
            return count;
        }

        @Override
        public boolean isOpen() {
            return true;
        }

        @Override
        public void close() {}
    }

    @Test
    public void eachFrameIsWrittenWholeAndBeginsInTimeOrIsReportedOnce() throws IOException {
        for (long seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            SendQueue queue = new SendQueue(new BufferBudget(1 << 20));
            queue.grow();
            Line line = new Line();
            long[] expiresNs = new long[FRAMES];
            Set<Integer> accounted = new TreeSet<>();
            List<Integer> takenBy = new ArrayList<>();
            for (int now = 0; now < FRAMES || queue.waitingBytes() > 0; now++) {
                if (now < FRAMES) {
                    int id = now;
                    int length = 2 + random.nextInt(30);
                    expiresNs[id] = random.nextInt(3) == 0 ? SendQueue.NEVER : now + random.nextInt(20);
                    queue.buffer().put((byte) id).put((byte) length).put(new byte[length - 2]);
                    queue.added(length, expiresNs[id], (reason, count) -> assertTrue(accounted.add(id)), 1);
                }
                queue.dropWaiting(now, false, DropReason.TOO_OLD);
                line.room = random.nextInt(25);
                queue.write(line, now);
                queue.keepWritten(random.nextInt(100));
                takenBy.add(line.taken.position());
            }
            for (int at = 0, last = -1; at < line.taken.position(); at += line.taken.get(at + 1)) {
                int id = line.taken.get(at) & 0xFF;
                assertTrue("seed " + seed, id > last && accounted.add(id));
                assertTrue("seed " + seed, expiresNs[id] > takenBy.size() || takenBy.get((int) expiresNs[id] - 1) > at);
                last = id;
            }
            assertEquals("seed " + seed, FRAMES, accounted.size());
        }
    }
}
