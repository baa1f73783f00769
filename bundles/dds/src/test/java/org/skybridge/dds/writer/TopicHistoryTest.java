package org.skybridge.dds.writer;

import static org.junit.Assert.assertEquals;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.Test;
import org.skybridge.dds.fixture.ScriptedParticipant;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.FakeBuffers;

public class TopicHistoryTest {
    @Test
    public void whatItHoldsIsWhatWasWrittenWhateverTheSizesAndTheBudget() {
        for (int seed = 0; seed < 50; seed++) {
            Random random = new Random(seed);
            FakeBuffers buffers = new FakeBuffers();
            buffers.limit = 1L << (9 + random.nextInt(10));
            TopicHistory ring = new TopicHistory(buffers, buffers, random.nextInt(3));
            List<Integer> sizes = new ArrayList<>(List.of(0));
            for (int n = 1; n < 500; n++) {
                sizes.add(random.nextInt(random.nextInt(10) == 0 ? 3000 : 50));
                boolean kept = ring.add(ScriptedParticipant.numbered(n, 1, sizes.get(n)), 0);
                assertEquals("seed " + seed, kept, ring.first() <= n);
                if (random.nextInt(10) == 0) {
                    ring.acknowledgedBelow(n + 1 - random.nextInt(5));
                    ring.releaseIdleMemory();
                }
                for (int held = (int) ring.first(); held <= ring.last(); held++) {
                    CacheChange change = ring.read(held);
                    ByteBuffer expected = ByteBuffer.wrap(DdsPeer.numbered(held, sizes.get(held)));
                    assertEquals("seed " + seed, expected, change.buffer.slice(change.offset, change.length));
                }
            }
            ring.close();
            assertEquals("seed " + seed, 0, buffers.used.get());
        }
    }
}
