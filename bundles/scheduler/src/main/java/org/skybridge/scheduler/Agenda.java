package org.skybridge.scheduler;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Task;

/** The loop's tasks: a heap of deadlines, and queues for soon and for the background. None allocates once grown. */
final class Agenda {
    private final Runnable wakeUp;
    private final ArrayDeque<Entry> soon = new ArrayDeque<>();
    private final ArrayDeque<Entry> background = new ArrayDeque<>();

    /** A stack that other threads push to, linked through the tasks themselves. */
    private final AtomicReference<@Nullable Entry> woken = new AtomicReference<>();

    private final List<Entry> heap = new ArrayList<>();

    Agenda(Runnable wakeUp) {
        this.wakeUp = wakeUp;
    }

    Task newTask(Meters.Meter meter, Runnable work) {
        return new Entry(meter, work);
    }

    long deadlineNs() {
        return heap.isEmpty() ? Long.MAX_VALUE : heap.get(0).deadlineNs;
    }

    Entry takeTimer() {
        Entry first = heap.get(0);
        first.cancel();
        return first;
    }

    boolean hasSoon() {
        return !soon.isEmpty() || woken.get() != null;
    }

    /** Takes in what other threads woke, in the order of waking, and returns how many tasks are waiting. */
    int gatherSoon() {
        Entry task = woken.get() == null ? null : reverse(woken.getAndSet(null));
        while (task != null) {
            Entry next = task.nextWoken;
            task.nextWoken = null;
            task.isWoken.set(false);
            task.soon();
            task = next;
        }
        return soon.size();
    }

    private static @Nullable Entry reverse(@Nullable Entry newest) {
        Entry oldest = null;
        for (Entry task = newest; task != null; ) {
            Entry earlier = task.nextWoken;
            task.nextWoken = oldest;
            oldest = task;
            task = earlier;
        }
        return oldest;
    }

    Entry takeSoon() {
        Entry task = soon.remove();
        task.isSoon = false;
        return task;
    }

    boolean hasBackground() {
        return !background.isEmpty();
    }

    Entry takeBackground() {
        Entry task = background.remove();
        task.isBackground = false;
        return task;
    }

    /** Puts a task where it belongs in the heap, starting from a free or stale place. */
    private void settle(Entry task, int from) {
        int at = from;
        while (at > 0 && heap.get((at - 1) / 2).deadlineNs > task.deadlineNs) {
            place(heap.get((at - 1) / 2), at);
            at = (at - 1) / 2;
        }
        for (int child = 2 * at + 1; child < heap.size(); child = 2 * at + 1) {
            if (child + 1 < heap.size() && heap.get(child + 1).deadlineNs < heap.get(child).deadlineNs) {
                child++;
            }
            if (heap.get(child).deadlineNs >= task.deadlineNs) {
                break;
            }
            place(heap.get(child), at);
            at = child;
        }
        place(task, at);
    }

    private void place(Entry task, int at) {
        heap.set(at, task);
        task.heapIndex = at;
    }

    final class Entry implements Task, Runnable {
        final Meters.Meter meter;
        private final AtomicBoolean isWoken = new AtomicBoolean();
        private @Nullable Runnable work;
        private @Nullable Entry nextWoken;
        private long deadlineNs = Long.MAX_VALUE;
        private int heapIndex = -1;
        private boolean isSoon;
        private boolean isBackground;

        private Entry(Meters.Meter meter, Runnable work) {
            this.meter = meter;
            this.work = work;
        }

        @Override
        public void run() {
            if (work != null) {
                work.run();
            }
        }

        @Override
        public void at(long deadlineNs) {
            if (work == null) {
                return;
            }
            this.deadlineNs = deadlineNs;
            if (heapIndex < 0) {
                heapIndex = heap.size();
                heap.add(this);
            }
            settle(this, heapIndex);
        }

        @Override
        public void by(long deadlineNs) {
            if (deadlineNs < this.deadlineNs) {
                at(deadlineNs);
            }
        }

        @Override
        public void cancel() {
            if (heapIndex >= 0) {
                Entry last = heap.remove(heap.size() - 1);
                if (heapIndex < heap.size()) {
                    settle(last, heapIndex);
                }
                heapIndex = -1;
                deadlineNs = Long.MAX_VALUE;
            }
        }

        @Override
        public void soon() {
            if (!isSoon && work != null) {
                isSoon = true;
                soon.add(this);
            }
        }

        @Override
        public void inBackground() {
            if (!isBackground && work != null) {
                isBackground = true;
                background.add(this);
            }
        }

        @Override
        public void wake() {
            if (!isWoken.getAndSet(true)) {
                do {
                    nextWoken = woken.get();
                } while (!woken.compareAndSet(nextWoken, this));
                wakeUp.run();
            }
        }

        @Override
        public void close() {
            cancel();
            work = null;
        }
    }
}
