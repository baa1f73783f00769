package org.skybridge.fuzz;

import static org.skybridge.sim.machine.World.MS;
import static org.skybridge.sim.machine.World.SECOND;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An input as frames for a whole gateway. A mark parts them, so that a change to one leaves the others whole.
 *
 * <pre>
 * F5 F6 | pause: 3 bits, sender: 2 bits, link: 3 bits | frame
 * </pre>
 */
final class Script {
    private static final byte[] MARK = {(byte) 0xF5, (byte) 0xF6};
    private static final int MAX_STEPS = 96;
    private static final long LONGEST_NS = 13 * SECOND;
    private static final long[] PAUSES_MS = {0, 0, 0, 1, 25, 120, 1100, 11_000};

    /** The gateway's end. */
    enum Link {
        AGENT(0, "fc"),
        ROUTER(1, "mcus"),
        DDS(2, "ros"),
        XRCE_CLIENT(3, "up"),
        ZENOH_CLIENT(4, "fleet"),
        ROUTER_BY_TCP(5, "nodes");

        final int number;
        final String inFile;

        Link(int number, String inFile) {
            this.number = number;
            this.inFile = inFile;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Step(Link link, int sender, long pauseNs, byte[] frame) {}

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    static List<Step> parse(byte[] input) {
        List<Step> steps = new ArrayList<>();
        long leftNs = LONGEST_NS;
        for (int at = find(input, 0); at + MARK.length < input.length && steps.size() < MAX_STEPS; ) {
            int control = Byte.toUnsignedInt(input[at + MARK.length]);
            int start = at + MARK.length + 1;
            at = find(input, start);
            long pauseNs = Math.min(leftNs, PAUSES_MS[control >> 5] * MS);
            leftNs -= pauseNs;
            steps.add(new Step(
                    Link.values()[(control & 7) % Link.values().length],
                    control >> 3 & 3,
                    pauseNs,
                    Arrays.copyOfRange(input, start, at)));
        }
        return steps;
    }

    private static int find(byte[] input, int from) {
        for (int at = from; at + 1 < input.length; at++) {
            if (input[at] == MARK[0] && input[at + 1] == MARK[1]) {
                return at;
            }
        }
        return input.length;
    }

    Script add(Link link, int sender, List<byte[]> frames) {
        for (byte[] frame : frames) {
            bytes.writeBytes(MARK);
            bytes.write(sender << 3 | link.number);
            bytes.writeBytes(frame);
        }
        return this;
    }

    /** Has the link opened, so that what the others declare crosses to it. */
    Script with(Link link) {
        return add(link, 0, List.of(new byte[0]));
    }

    byte[] toBytes() {
        return bytes.toByteArray();
    }
}
