package org.skybridge.sim.machine;

import static org.skybridge.sim.machine.World.MS;

import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectableChannel;
import java.nio.channels.spi.AbstractSelector;
import java.nio.channels.spi.SelectorProvider;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/** While the gateway sleeps here, the rest of the world runs. */
final class VirtualSelector extends AbstractSelector {
    /** What a look costs, so that time passes for a loop that never sleeps too. */
    private static final long LOOK_NS = 5000;

    private final World world;
    private final Runnable beforeLook;
    private final Set<Key> keys = new LinkedHashSet<>();
    private boolean stirred;
    private boolean woken;

    VirtualSelector(World world, Runnable beforeLook) {
        super(SelectorProvider.provider());
        this.world = world;
        this.beforeLook = beforeLook;
    }

    /** A channel may have become ready. */
    void stir() {
        stirred = true;
    }

    @Override
    public int select(Consumer<SelectionKey> action, long timeoutMs) {
        stirred = true;
        world.pass(timeoutMs * MS, this::wakes);
        woken = false;
        beforeLook.run();
        return selectNow(action);
    }

    @Override
    public int selectNow(Consumer<SelectionKey> action) {
        world.pass(LOOK_NS);
        keys.removeIf(key -> !key.isValid());
        cancelledKeys().clear();
        int ready = 0;
        for (Key key : keys) {
            if (key.readyOps() != 0) {
                ready++;
                action.accept(key);
            }
        }
        return ready;
    }

    private boolean wakes() {
        if (stirred) {
            stirred = false;
            for (Key key : keys) {
                woken |= key.isValid() && key.readyOps() != 0;
            }
        }
        return woken;
    }

    @Override
    public Selector wakeup() {
        woken = true;
        return this;
    }

    @Override
    protected SelectionKey register(AbstractSelectableChannel channel, int ops, Object attachment) {
        Key key = new Key(channel);
        keys.add(key);
        return key.interestOps(ops);
    }

    @Override
    protected void implCloseSelector() {
        keys.clear();
    }

    @Override
    public Set<SelectionKey> keys() {
        return Collections.unmodifiableSet(keys);
    }

    @Override
    public Set<SelectionKey> selectedKeys() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int selectNow() {
        throw new UnsupportedOperationException();
    }

    @Override
    public int select(long timeoutMs) {
        throw new UnsupportedOperationException();
    }

    @Override
    public int select() {
        throw new UnsupportedOperationException();
    }

    /** The JDK's own keys can be cancelled only through their selector's internals, so this one stands alone. */
    private final class Key extends SelectionKey {
        private final SelectableChannel channel;
        private final Ready state;
        private int interest;
        private boolean valid = true;

        Key(SelectableChannel channel) {
            this.channel = channel;
            this.state = (Ready) channel;
        }

        @Override
        public SelectableChannel channel() {
            return channel;
        }

        @Override
        public Selector selector() {
            return VirtualSelector.this;
        }

        @Override
        public boolean isValid() {
            return valid;
        }

        @Override
        public void cancel() {
            valid = false;
        }

        @Override
        public int interestOps() {
            return interest;
        }

        @Override
        public SelectionKey interestOps(int ops) {
            interest = ops;
            return this;
        }

        @Override
        public int readyOps() {
            return state.readyOps() & interest;
        }
    }
}
