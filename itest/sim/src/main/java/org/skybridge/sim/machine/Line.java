package org.skybridge.sim.machine;

import static org.skybridge.sim.machine.World.MS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The way between the gateway and one peer, and what it does to the traffic in both directions. */
public final class Line {
    public static final long QUICKEST_NS = 100_000;

    /** The most by which a datagram is held back, or its copy is late. */
    public static final long HELD_BACK_NS = 60 * MS;

    /** Of a datagram, or of a frame's bytes on a serial line. */
    public double loss;

    /** Of a datagram. */
    public double repetition;

    /** The chance that a datagram is held back, so that later ones overtake it. */
    public double reordering;

    /** Of a frame on a serial line. Elsewhere the kernel's check sum turns a flip into a loss. */
    public double flips;

    /** The longest. */
    public long delayNs = QUICKEST_NS;

    public boolean unplugged;

    /** The chance that a radio loses a datagram, or all of a write to a serial line. */
    public double fading;

    /** Null unless the line has stopped. */
    private List<Runnable> onResume;

    private final World world;

    public Line(World world) {
        this.world = world;
    }

    /** A stream takes no more of the gateway's bytes. */
    public void stop() {
        onResume = new ArrayList<>();
    }

    public void resume() {
        List<Runnable> waiting = onResume;
        onResume = null;
        waiting.forEach(Runnable::run);
    }

    boolean isStopped() {
        return onResume != null;
    }

    void whenResumed(Runnable work) {
        onResume.add(work);
    }

    public void heal() {
        loss = 0;
        repetition = 0;
        reordering = 0;
        flips = 0;
        delayNs = QUICKEST_NS;
        unplugged = false;
    }

    /** One direction. */
    final class Way {
        private long lastNs;

        void carryDatagram(Runnable arrival) {
            if (unplugged || world.chance(fading) || world.chance(loss)) {
                return;
            }
            Runnable delivery = !world.chance(repetition)
                    ? arrival
                    : () -> {
                        arrival.run();
                        late(arrival);
                    };
            if (world.chance(reordering)) {
                inOrder(() -> late(delivery));
            } else {
                inOrder(delivery);
            }
        }

        void inOrder(Runnable arrival) {
            lastNs = Math.max(lastNs, world.nowNs() + world.between(QUICKEST_NS, delayNs));
            world.after(lastNs - world.nowNs(), arrival);
        }

        private void late(Runnable arrival) {
            world.after(world.between(QUICKEST_NS, HELD_BACK_NS), arrival);
        }

        /** The same array if a serial line has spared it. */
        byte[] damage(byte[] bytes) {
            if (world.chance(fading)) {
                return new byte[0];
            }
            if (world.chance(loss)) {
                return Arrays.copyOf(bytes, world.random.nextInt(bytes.length));
            }
            if (!world.chance(flips)) {
                return bytes;
            }
            byte[] flipped = bytes.clone();
            flipped[world.random.nextInt(bytes.length)] ^= (byte) (1 << world.random.nextInt(Byte.SIZE));
            return flipped;
        }
    }
}
