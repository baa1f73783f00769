package org.skybridge.scheduler;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Watch;

/** The selector, and the channels in it. */
final class Watches {
    private final Selector selector;
    private final List<@Nullable Entry> ready = new ArrayList<>();
    private final Consumer<SelectionKey> gather = this::gather;

    Watches(Selector selector) {
        this.selector = selector;
    }

    Watch add(Meters.Meter meter, SelectableChannel channel, Watch.Handler handler) throws IOException {
        channel.configureBlocking(false);
        int readOp = channel.validOps() & (SelectionKey.OP_READ | SelectionKey.OP_ACCEPT);
        SelectionKey key = channel.register(selector, readOp);
        Entry watch = new Entry(meter, key, readOp, handler);
        key.attach(watch);
        return watch;
    }

    /** Returns how many watches are ready. The selector counts in milliseconds, so a sleep is rounded up. */
    int select(long sleepNs) {
        ready.clear();
        try {
            if (sleepNs == 0) {
                selector.selectNow(gather);
            } else {
                selector.select(gather, (sleepNs + 999_999) / 1_000_000);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ready.size();
    }

    private void gather(SelectionKey key) {
        try {
            Entry watch = (Entry) key.attachment();
            watch.readyOps = key.readyOps();
            ready.add(watch);
        } catch (CancelledKeyException e) {
            // Another thread closed the channel; there is nothing to read.
        }
    }

    Entry takeReady(int index) {
        return Objects.requireNonNull(ready.set(index, null));
    }

    void wakeUp() {
        selector.wakeup();
    }

    void close() {
        try {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    final class Entry implements Watch, Runnable {
        final Meters.Meter meter;
        private final SelectionKey key;
        private final int readOp;
        private @Nullable Handler handler;
        private int readyOps;

        private Entry(Meters.Meter meter, SelectionKey key, int readOp, Handler handler) {
            this.meter = meter;
            this.key = key;
            this.readOp = readOp;
            this.handler = handler;
        }

        @Override
        public void run() {
            if (handler != null) {
                handler.onReady((readyOps & readOp) != 0, (readyOps & SelectionKey.OP_WRITE) != 0);
            }
        }

        @Override
        public void interest(boolean read, boolean write) {
            if (key.isValid()) {
                key.interestOps((read ? readOp : 0) | (write ? SelectionKey.OP_WRITE : 0));
            }
        }

        @Override
        public void close() {
            if (handler == null) {
                return;
            }
            handler = null;
            key.cancel();
            try {
                // A channel keeps its descriptor, and so its port, until the selector has seen the key go.
                selector.selectNow(unused -> {});
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
