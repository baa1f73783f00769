package org.skybridge.link.store;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.link.Store;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.XrceWire;

public class RetainedSamplesTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final ArrayDeque<Integer> asked = new ArrayDeque<>();
    private final AtomicInteger full = new AtomicInteger();
    private RetainedSamples samples = new RetainedSamples(asked::add, full::incrementAndGet);
    private Path file;

    @Before
    public void nameTheFile() {
        file = folder.getRoot().toPath().resolve("fc.1.retained");
    }

    private void makeFiles() throws IOException {
        while (!asked.isEmpty()) {
            assertTrue(samples.adopt(RetainedSamples.create(file, asked.remove())));
        }
    }

    private void restart() throws IOException {
        samples = new RetainedSamples(asked::add, full::incrementAndGet);
        samples.load(SessionFile.map(file));
    }

    private List<String> kept(int writer, int depth) {
        return samples.open(writer, depth).samples().stream()
                .map(sample -> HexFormat.of().formatHex(sample.toBytes()))
                .toList();
    }

    @Test
    public void eachWritersNewestSamplesOutliveEveryRestart() throws IOException {
        for (int seed = 0; seed < 20; seed++) {
            Random random = new Random(seed);
            List<List<String>> expected = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
            samples.clear();
            for (int step = 0; step < 200; step++) {
                int writer = random.nextInt(3);
                int depth = 1 + 2 * writer;
                List<String> model = expected.get(writer);
                if (random.nextInt(30) == 0) {
                    samples.open(writer, depth).close();
                    model.clear();
                } else {
                    byte[] bytes = new byte[random.nextInt(random.nextInt(10) == 0 ? 9000 : 200)];
                    random.nextBytes(bytes);
                    samples.open(writer, depth).add(XrceWire.sample(bytes));
                    model.add(HexFormat.of().formatHex(bytes));
                    model.subList(0, Math.max(0, model.size() - depth)).clear();
                }
                if (step > 5 && random.nextInt(10) == 0) {
                    makeFiles();
                    restart();
                }
                assertEquals("seed " + seed, model, kept(writer, depth));
            }
        }
    }

    @Test
    public void anOlderSampleIsNeverTakenForOneThatCouldNotBeKept() throws IOException {
        Store.History history = samples.open(1, 1);
        history.add(XrceWire.sample(new byte[] {1}));
        makeFiles();
        history.add(XrceWire.sample(new byte[2 << 20]));
        assertEquals(1, full.get());
        restart();
        assertEquals(List.of(), kept(1, 1));

        samples.open(1, 1).add(XrceWire.sample(new byte[] {2}));
        samples.open(1, 1).add(XrceWire.sample(new byte[100_000]));
        restart();
        assertEquals("the larger file was not made yet", List.of(), kept(1, 1));
    }

    @Test
    public void aFileThatIsAskedForTwiceStillGetsLaterSamples() throws IOException {
        Store.History history = samples.open(1, 1);
        history.add(XrceWire.sample(new byte[] {1}));
        samples.retry();
        makeFiles();
        history.add(XrceWire.sample(new byte[] {2}));
        restart();
        assertEquals(List.of("02"), kept(1, 1));
    }

    @Test
    public void aDamagedFileGivesTheRightSampleOrNone() throws IOException {
        samples.open(1, 1).add(XrceWire.sample(new byte[] {1, 2, 3}));
        makeFiles();
        byte[] whole = Files.readAllBytes(file);
        for (int bit = 0; bit < 8 * 96; bit++) {
            byte[] damaged = whole.clone();
            damaged[bit / 8] ^= (byte) (1 << (bit % 8));
            samples = new RetainedSamples(asked::add, full::incrementAndGet);
            samples.load(ByteBuffer.wrap(damaged));
            assertTrue("bit " + bit, List.of("010203").containsAll(kept(1, 1)));
            samples.open(2, 1).add(XrceWire.sample(new byte[] {4}));
            assertEquals(List.of("04"), kept(2, 1));
        }
    }

    @Test
    public void keepingASampleAllocatesNothing() throws IOException {
        Store.History history = samples.open(1, 3);
        Sample sample = XrceWire.sample(new byte[200]);
        history.add(sample);
        makeFiles();
        assertEquals(0, Allocation.bytesPerRun(20_000, () -> history.add(sample)));
    }
}
