package org.skybridge.scheduler;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Await;

public class SelectorLoopTest {
    private static final long MS = 1_000_000;

    private final AtomicLong clockNs = new AtomicLong();
    private final List<String> ran = new ArrayList<>();
    private final ByteBuffer scratch = ByteBuffer.allocateDirect(16);
    private SelectorLoop loop;
    private Pipe pipe;
    private Runnable beforeClockRead = () -> {};

    @Before
    public void start() throws IOException {
        loop = new SelectorLoop(this::readClock, new BufferBudget(100));
        pipe = Pipe.open();
        loop.yield(0);
    }

    @After
    public void stop() throws IOException {
        loop.close();
        pipe.sink().close();
        pipe.source().close();
    }

    private void restartOn(Platform platform) throws IOException {
        loop.close();
        loop = new SelectorLoop(platform, new BufferBudget(100));
        loop.yield(0);
    }

    private long readClock() {
        beforeClockRead.run();
        return clockNs.get();
    }

    private void write() {
        try {
            pipe.sink().write(scratch.clear().limit(1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Watch watch(Runnable then) throws IOException {
        return loop.watch("pipe", pipe.source(), (readable, writable) -> {
            try {
                pipe.source().read(scratch.clear());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            then.run();
        });
    }

    private LoopInfo.Work work(String name) {
        return loop.info().work().stream()
                .filter(w -> w.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Test
    public void inputWaitsForOneStepOfALongBackgroundJobAndWhatItSetsOff() throws IOException {
        Task consequence = loop.task("consequence", () -> clockNs.addAndGet(MS));
        List<Task> job = new ArrayList<>();
        job.add(loop.task("job", () -> {
            ran.add("step");
            write();
            consequence.soon();
            job.get(0).inBackground();
        }));
        watch(() -> ran.add("input"));
        job.get(0).inBackground();
        loop.yield(0);
        loop.yield(0);
        assertEquals(List.of("step", "input", "step"), ran);
    }

    @Test
    public void backgroundWorkWaitsWhileInputIsHeld() {
        loop.task("step", () -> ran.add("step")).inBackground();
        Handle hold = loop.holdInput(MS);
        loop.yield(0);
        assertEquals(List.of(), ran);
        hold.close();
        loop.yield(0);
        assertEquals(List.of("step"), ran);
    }

    @Test
    public void oneTurnRunsInputThenItsOutputThenTimersThenPostedWork() throws IOException {
        Task flush = loop.task("flush", () -> ran.add("flush"));
        watch(() -> {
            ran.add("input");
            flush.soon();
            flush.soon();
        });
        loop.post("posted", () -> ran.add("posted"));
        loop.task("timer", () -> ran.add("timer")).at(loop.nowNs());
        write();
        assertEquals(4, loop.yield(0));
        assertEquals(List.of("input", "flush", "timer", "posted"), ran);
        assertEquals(0, loop.yield(0));
    }

    @Test
    public void timersFireInDeadlineOrderWhateverIsMovedOrCancelled() {
        for (long seed = 0; seed < 50; seed++) {
            Random random = new Random(seed);
            long baseNs = loop.nowNs();
            long[] due = new long[40];
            List<Long> fired = new ArrayList<>();
            List<Task> tasks = new ArrayList<>();
            for (int i = 0; i < due.length; i++) {
                int index = i;
                due[i] = Long.MAX_VALUE;
                tasks.add(loop.task("timer", () -> fired.add(due[index])));
            }
            for (int step = 0; step < 300; step++) {
                int i = random.nextInt(due.length);
                long atNs = baseNs + random.nextInt(1000);
                switch (random.nextInt(3)) {
                    case 0 -> {
                        tasks.get(i).at(atNs);
                        due[i] = atNs;
                    }
                    case 1 -> {
                        tasks.get(i).by(atNs);
                        due[i] = Math.min(due[i], atNs);
                    }
                    default -> {
                        tasks.get(i).cancel();
                        due[i] = Long.MAX_VALUE;
                    }
                }
            }
            clockNs.addAndGet(1000);
            loop.yield(0);
            assertEquals(
                    "seed " + seed,
                    Arrays.stream(due)
                            .filter(d -> d != Long.MAX_VALUE)
                            .sorted()
                            .boxed()
                            .toList(),
                    fired);
        }
    }

    @Test
    public void workThatThrowsOrOverrunsIsNamedAndCountedAndTheLoopGoesOn() {
        loop.task("thrower", () -> {
                    throw new NoClassDefFoundError("gone");
                })
                .soon();
        loop.task("slow", () -> clockNs.addAndGet(50 * MS)).soon();
        loop.task("healthy", () -> ran.add("healthy")).soon();
        loop.yield(0);
        assertEquals(List.of("healthy"), ran);
        assertEquals(1, work("thrower").faults());
        assertTrue(work("thrower").lastFault().contains("gone"));
        assertEquals(1, work("slow").overruns());
        assertEquals(50 * MS, work("slow").longestNs());
        assertEquals(0, work("healthy").overruns());
    }

    @Test
    public void workThatAlwaysAsksForMoreCannotKeepInputWaiting() throws IOException {
        Task[] greedy = new Task[1];
        greedy[0] = loop.task("greedy", () -> {
            greedy[0].soon();
            greedy[0].at(0);
        });
        greedy[0].soon();
        for (int i = 0; i < 100; i++) {
            loop.post("posted", () -> clockNs.addAndGet(MS));
        }
        loop.yield(0);
        assertEquals(2, work("posted").runs());
        watch(() -> ran.add("input"));
        write();
        loop.yield(0);
        assertEquals(List.of("input"), ran);
    }

    @Test
    public void wokenTasksRunInTheOrderOfTheirWaking() {
        List<String> names = List.of("first", "second", "third");
        names.forEach(name -> loop.task(name, () -> ran.add(name)).wake());
        loop.yield(0);
        assertEquals(names, ran);
    }

    @Test
    public void closedWorkDoesNotRun() throws IOException {
        Task task = loop.task("task", () -> ran.add("task"));
        task.soon();
        task.at(0);
        task.close();
        task.wake();
        Watch watch = watch(() -> ran.add("input"));
        write();
        watch.close();
        loop.yield(0);
        assertEquals(List.of(), ran);
        assertFalse(pipe.source().isRegistered());
    }

    @Test
    public void inputThatLayThroughAStallShowsItsAge() throws IOException {
        long[] ageNs = new long[1];
        watch(() -> ageNs[0] = loop.nowNs() - loop.arrivalNs());
        loop.post("stall", () -> clockNs.addAndGet(2000 * MS));
        loop.yield(0);
        write();
        loop.yield(1000 * MS);
        assertEquals(2000 * MS, ageNs[0]);
        write();
        loop.yield(1000 * MS);
        assertEquals(0, ageNs[0]);
    }

    @Test
    public void inputThatTheSelectorMissedInAStallShowsItsAge() throws IOException {
        watch(() -> ran.add("input after " + (loop.nowNs() - loop.arrivalNs()) / MS));
        Runnable stall = () -> {
            beforeClockRead = () -> {};
            write();
            clockNs.addAndGet(2000 * MS);
        };
        // A turn reads the clock once before it looks, and once after.
        beforeClockRead = () -> beforeClockRead = stall;
        loop.yield(0);
        assertEquals(List.of(), ran);
        loop.yield(1000 * MS);
        assertEquals(List.of("input after 2000"), ran);
    }

    @Test
    public void aHoldLeavesInputWaitingUntilItIsReleasedOrRunsOut() throws IOException {
        watch(() -> ran.add("input after " + (loop.nowNs() - loop.arrivalNs()) / MS));
        Handle hold = loop.holdInput(1500 * MS);
        write();
        clockNs.addAndGet(30 * MS);
        loop.yield(0);
        assertEquals(List.of(), ran);
        hold.close();
        loop.yield(0);

        Handle unused = loop.holdInput(400 * MS);
        write();
        clockNs.addAndGet(399 * MS);
        loop.yield(0);
        Handle unusedToo = loop.holdInput(400 * MS);
        clockNs.addAndGet(MS);
        loop.yield(0);
        assertEquals(List.of("input after 30", "input after 400"), ran);
    }

    @Test
    public void otherThreadsGetResultsAndFaultsAndLoseNoWakeUp() throws IOException {
        try (SelectorLoop real = new SelectorLoop(System::nanoTime, new BufferBudget(0));
                LoopThreads threads = new LoopThreads(real, false)) {
            assertTrue(real.call("ask", real::inLoop));
            assertThrows(
                    RefusedException.class,
                    () -> real.run("refuse", () -> {
                        throw new RefusedException("no");
                    }));
            AtomicLong given = new AtomicLong();
            AtomicLong seen = new AtomicLong();
            Task task = real.task("woken", () -> seen.set(given.get()));
            for (int i = 0; i < 100_000; i++) {
                given.incrementAndGet();
                task.wake();
            }
            Await.until("the last wake-up", () -> seen.get() == 100_000);
            assertEquals((double) System.currentTimeMillis(), real.wallNs(real.clockNs()) / 1e6, 5000);
        }
    }

    @Test
    public void workThatNeverReturnsIsNamed() {
        loop.post("blocker", () -> {
            assertNull(loop.stuckIn());
            ran.add(loop.stuckIn());
        });
        loop.yield(0);
        assertEquals(List.of("blocker"), ran);
        assertNull(loop.stuckIn());
    }

    @Test
    public void aFullMailboxRefuses() {
        for (int i = 0; i < 10_000; i++) {
            loop.post("fill", () -> {});
        }
        assertThrows(RefusedException.class, () -> loop.post("one more", () -> {}));
    }

    @Test
    public void aTurnAllocatesNothing() throws IOException {
        Task task = loop.task("task", () -> {});
        watch(() -> {
            task.soon();
            task.at(0);
            task.wake();
        });
        assertEquals(0, Allocation.bytesPerRun(5000, () -> {
            write();
            loop.yield(MS);
        }));
    }

    @Test
    public void onlyAFloodMakesTheLoopRestAndInputThatWaitedShowsItsAge() throws IOException {
        AtomicLong restedNs = new AtomicLong();
        restartOn(new Platform() {
            @Override
            public long monotonicNs() {
                return clockNs.get();
            }

            @Override
            public void park(long nanos) {
                restedNs.addAndGet(nanos);
                clockNs.addAndGet(nanos);
            }
        });
        watch(() -> {});

        takeInput(InputModeration.BURST_TURNS, 0);
        takeInput(5000, InputModeration.INTERVAL_NS);
        assertEquals(0, restedNs.get());

        takeInput(101, 0);
        assertEquals(100 * InputModeration.INTERVAL_NS, restedNs.getAndSet(0));
        assertEquals(InputModeration.INTERVAL_NS, loop.nowNs() - loop.arrivalNs());

        takeInput(1, MS);
        assertEquals(0, restedNs.get());
    }

    private void takeInput(int turns, long gapNs) {
        for (int i = 0; i < turns; i++) {
            clockNs.addAndGet(gapNs);
            write();
            assertEquals(1, loop.yield(MS));
        }
    }

    @Test
    public void theBudgetRefusesPastItsLimitAndTakesBuffersBack() {
        BufferBudget budget = new BufferBudget(100);
        ByteBuffer first = budget.take(60);
        assertNull(budget.take(60));
        budget.release(first);
        assertEquals(100, budget.take(100).capacity());
    }

    @Test
    public void aStepOfTheWallClockChangesTheTimeOfDayAndFiresNoTimer() throws IOException {
        AtomicLong wallSeconds = new AtomicLong(1000);
        restartOn(new Platform() {
            @Override
            public long monotonicNs() {
                return clockNs.get();
            }

            @Override
            public Instant wallClock() {
                return Instant.ofEpochSecond(wallSeconds.get());
            }
        });
        loop.task("timer", () -> ran.add("timer")).at(loop.nowNs() + MS);
        for (long seconds : List.of(1_800_000_000L, 5L)) {
            wallSeconds.set(seconds);
            loop.followWallClock();
            loop.yield(0);
            assertEquals(seconds * 1000 * MS, loop.wallNs(loop.nowNs()));
            assertEquals(List.of(), ran);
        }
        clockNs.addAndGet(MS);
        loop.yield(0);
        assertEquals(List.of("timer"), ran);
    }
}
