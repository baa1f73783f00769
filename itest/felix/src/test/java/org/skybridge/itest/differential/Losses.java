package org.skybridge.itest.differential;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.XrceWire;

/**
 * Decides which messages a {@link Line} loses. The seed, what a message carries and how often that has been sent decide
 * it, never the time. So a command's first copy has the same fate with either gateway. Any thread.
 */
final class Losses {
    /** Without a bound, some seed would lose a command until it is old, whatever the gateway does. */
    private static final int MOST_IN_A_ROW = 2;

    private final long seed;
    private final IntConsumer onBestEffortLost;
    private final Map<String, Integer> copies = new HashMap<>();
    private final Map<String, Integer> lostInARow = new HashMap<>();
    private int percent;
    private boolean faded;
    private boolean blocking;
    private int blockedSequence = -1;

    /** The handler gets the number of each command that is lost with nothing to repair it. */
    Losses(long seed, IntConsumer onBestEffortLost) {
        this.seed = seed;
        this.onBestEffortLost = onBestEffortLost;
    }

    /** In each direction. */
    synchronized void lose(int newPercent) {
        percent = newPercent;
    }

    /** Loses every copy of the next reliable message with a command, so that later ones wait for it in the device. */
    synchronized void blockNextReliable() {
        blocking = true;
    }

    synchronized void fade() {
        faded = true;
    }

    /** Ends a fade and a block. */
    synchronized void heal() {
        faded = blocking = false;
        blockedSequence = -1;
    }

    synchronized boolean passesUp(byte[] message) {
        XrceWire.Part first = XrceWire.parts(message).get(0);
        return !faded && survives("up " + first.id() + " " + Arrays.toString(Arrays.copyOf(first.payload(), 2)));
    }

    synchronized boolean passesDown(byte[] message) {
        List<XrceWire.Part> parts = XrceWire.parts(message);
        XrceWire.Part first = parts.get(0);
        List<Integer> commands = parts.stream()
                .filter(XrceWire.Part::isSample)
                .map(part -> DdsPeer.numberOf(part.content()))
                .toList();
        boolean reliable = first.stream() == XrceWire.RELIABLE;
        if (blocking && blockedSequence < 0 && reliable && !commands.isEmpty()) {
            blockedSequence = first.sequence();
        }
        boolean passes = !faded
                && !(reliable && first.sequence() == blockedSequence)
                && survives(
                        commands.isEmpty()
                                ? "down " + first.id() + " " + first.sequence()
                                : "command " + commands.get(0));
        if (!passes && !reliable) {
            commands.forEach(onBestEffortLost::accept);
        }
        return passes;
    }

    private boolean survives(String content) {
        int copy = copies.merge(content, 1, Integer::sum);
        boolean lost =
                new SplittableRandom((seed * 1_000_003 + content.hashCode()) * 1_000_003 + copy).nextInt(100) < percent
                        && lostInARow.getOrDefault(content, 0) < MOST_IN_A_ROW;
        lostInARow.merge(content, lost ? 1 : 0, (before, now) -> lost ? before + 1 : 0);
        return !lost;
    }
}
