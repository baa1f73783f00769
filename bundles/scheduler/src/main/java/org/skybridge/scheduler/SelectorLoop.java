package org.skybridge.scheduler;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;

/** The loop, on the JDK's selector. It belongs to the thread that last called {@link #yield}. */
public final class SelectorLoop implements Loop, Handle {
    /** A stall inside the selector shows only as a late wake-up, so this bounds the error of {@link #arrivalNs}. */
    private static final long LONGEST_SLEEP_NS = 100_000_000;

    private static final long LATE_WAKE_NS = 20_000_000;
    private static final long BRIEF_TURN_NS = 1_000_000;
    private static final long POSTED_BUDGET_NS = 2_000_000;
    private static final long BACKGROUND_BUDGET_NS = 100_000;
    private static final int BACKGROUND_STEPS = 64;
    private static final int TIMER_BUDGET = 1024;
    private static final int SOON_ROUNDS = 16;

    private final Platform platform;
    private final LoopClock clock;
    private final BufferBudget buffers;
    private final Watches watches;
    private final Meters meters = new Meters();
    private final InputModeration moderation = new InputModeration();
    private final Agenda agenda = new Agenda(this::wakeUp);
    private final Mailbox mailbox = new Mailbox(this::wakeUp);
    private final Map<Object, Long> holds = new HashMap<>();

    private volatile @Nullable Thread owner;
    private long nowNs;
    private long polledNs;
    private long arrivalNs;
    private long holdEndsNs;
    private long heldSinceNs;
    private long heldInPoll = -1;
    private int ran;
    private long polls;
    private long turns;
    private long busyNs;
    private long longestTurnNs;
    private long stalls;

    public SelectorLoop(Platform platform, BufferBudget buffers) throws IOException {
        this.platform = platform;
        this.clock = new LoopClock(platform);
        this.buffers = buffers;
        this.watches = new Watches(platform.openSelector());
        nowNs = polledNs = arrivalNs = clock.nowNs();
    }

    @Override
    @SuppressWarnings("NamedLikeContextualKeyword")
    public int yield(long timeoutNs) {
        if (!inLoop()) {
            owner = Thread.currentThread();
        }
        nowNs = clock.nowNs();
        long endNs = nowNs + Math.min(timeoutNs, Long.MAX_VALUE / 2);
        ran = 0;
        do {
            turn(endNs);
        } while (ran == 0 && nowNs < endNs && !Thread.currentThread().isInterrupted());
        return ran;
    }

    private void turn(long endNs) {
        int ready = await(endNs);
        long startNs = nowNs;
        for (int i = 0; i < ready; i++) {
            Watches.Entry watch = watches.takeReady(i);
            execute(watch.meter, watch);
        }
        runSoon();
        runTimers(startNs);
        runSoon();
        runPosted();
        runBackground();
        turns++;
        busyNs += nowNs - startNs;
        longestTurnNs = Math.max(longestTurnNs, nowNs - startNs);
    }

    /** Sleeps until there is work, and returns how many channels are ready. */
    private int await(long endNs) {
        long enteredNs = nowNs;
        boolean waiting = agenda.hasSoon() || mailbox.hasWork() || hasBackground();
        long sleepNs = waiting ? 0 : Math.min(Math.min(endNs, agenda.deadlineNs()) - enteredNs, LONGEST_SLEEP_NS);
        if (isInputHeld()) {
            platform.park(Math.min(sleepNs, holdEndsNs - enteredNs));
            nowNs = clock.nowNs();
            return 0;
        }
        long restNs = Math.min(sleepNs, moderation.restNs(enteredNs));
        if (restNs > 0) {
            platform.park(restNs);
        }
        // After a long turn or a rest, look without sleeping: only that tells input which waited from input to come.
        if (sleepNs < 0 || restNs > 0 || enteredNs - polledNs > BRIEF_TURN_NS) {
            sleepNs = 0;
        }
        int ready = watches.select(sleepNs);
        nowNs = clock.nowNs();
        boolean stalled = nowNs - enteredNs > sleepNs + LATE_WAKE_NS;
        if (stalled) {
            stalls++;
        }
        arrivalNs = stalled || sleepNs == 0 ? polledNs : nowNs;
        // The look may have come before the stall: a process that was stopped returns from it with nothing ready.
        polledNs = stalled ? enteredNs : nowNs;
        polls++;
        if (ready > 0 && !waiting) {
            moderation.onInput(nowNs);
        }
        return ready;
    }

    private void runTimers(long dueByNs) {
        for (int i = 0; i < TIMER_BUDGET && agenda.deadlineNs() <= dueByNs; i++) {
            Agenda.Entry task = agenda.takeTimer();
            execute(task.meter, task);
        }
    }

    /** In rounds, since one task's output is often the next one's input, and a task may ask for itself again. */
    private void runSoon() {
        for (int round = 0; round < SOON_ROUNDS && agenda.hasSoon(); round++) {
            for (int left = agenda.gatherSoon(); left > 0; left--) {
                Agenda.Entry task = agenda.takeSoon();
                execute(task.meter, task);
            }
        }
    }

    private void runPosted() {
        long endNs = nowNs + POSTED_BUDGET_NS;
        for (int left = mailbox.size(); left > 0 && nowNs < endNs; left--) {
            Mailbox.Letter letter = mailbox.take();
            if (letter == null) {
                return;
            }
            execute(meters.named(letter.name()), letter.work());
            runSoon();
        }
    }

    /** What a step sets off, such as the router's work on an offer, counts against the budget too. */
    private void runBackground() {
        long endNs = nowNs + BACKGROUND_BUDGET_NS;
        for (int i = 0; i < BACKGROUND_STEPS && nowNs < endNs && hasBackground(); i++) {
            Agenda.Entry task = agenda.takeBackground();
            execute(task.meter, task);
            runSoon();
        }
    }

    /** Background work reads input too, so it waits while that is held. */
    private boolean hasBackground() {
        return agenda.hasBackground() && !isInputHeld();
    }

    private boolean isInputHeld() {
        return !holds.isEmpty() && nowNs < holdEndsNs;
    }

    private void execute(Meters.Meter meter, Runnable work) {
        long startNs = nowNs;
        meters.begin(meter);
        try {
            work.run();
        } catch (Throwable fault) {
            meter.fault(fault);
        }
        nowNs = clock.nowNs();
        meters.end(meter, nowNs - startNs);
        ran++;
    }

    private void wakeUp() {
        if (!inLoop()) {
            watches.wakeUp();
            LockSupport.unpark(owner);
        }
    }

    /** The name of the work that has been running since the last call, if any. For one watching thread. */
    @Nullable
    String stuckIn() {
        return meters.stuckIn();
    }

    @Override
    public long nowNs() {
        return nowNs;
    }

    @Override
    public long clockNs() {
        return clock.nowNs();
    }

    @Override
    public long wallNs(long monotonicNs) {
        return clock.wallNs(monotonicNs);
    }

    @Override
    public void followWallClock() {
        clock.followWallClock();
    }

    @Override
    public long arrivalNs() {
        return arrivalNs;
    }

    @Override
    public long polls() {
        return polls;
    }

    @Override
    public boolean inLoop() {
        return Thread.currentThread().equals(owner);
    }

    @Override
    public Task task(String name, Runnable work) {
        return agenda.newTask(meters.named(name), work);
    }

    @Override
    public Watch watch(String name, SelectableChannel channel, Watch.Handler handler) throws IOException {
        return watches.add(meters.named(name), channel, handler);
    }

    @Override
    public Handle holdInput(long longestNs) {
        // Holds with no look at the input between them count from the first, so that they cannot starve the links.
        if (heldInPoll != polls) {
            heldInPoll = polls;
            heldSinceNs = nowNs;
        }
        Object hold = new Object();
        holds.put(hold, heldSinceNs + longestNs);
        holdEndsNs = Collections.max(holds.values());
        return () -> {
            holds.remove(hold);
            holdEndsNs = holds.isEmpty() ? 0 : Collections.max(holds.values());
        };
    }

    @Override
    public void post(String name, Runnable work) {
        mailbox.post(name, work);
    }

    @Override
    public <T> T call(String name, Supplier<T> work) {
        return inLoop() ? work.get() : mailbox.call(name, work);
    }

    @Override
    public LoopInfo info() {
        return call(
                "loop info",
                () -> new LoopInfo(
                        turns, busyNs, longestTurnNs, stalls, buffers.used(), buffers.limit(), meters.snapshot()));
    }

    /** Call it when no thread is in {@link #yield}. */
    @Override
    public void close() {
        mailbox.close();
        watches.close();
    }
}
