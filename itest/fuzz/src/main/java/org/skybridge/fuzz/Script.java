package org.skybridge.fuzz;

import static org.skybridge.sim.machine.World.MS;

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
    private static final long[] PAUSES_MS = {0, 0, 0, 1, 25, 120, 1100, 11_000};

    /** The gateway's end. */
    enum Link {
        AGENT(0),
        ROUTER(1),
        DDS(2),
        XRCE_CLIENT(3),
        ZENOH_CLIENT(4),
        ROUTER_BY_TCP(5);

        final int number;

        Link(int number) {
            this.number = number;
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Step(Link link, int sender, long pauseNs, byte[] frame) {}

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    static List<Step> parse(byte[] input) {
        List<Step> steps = new ArrayList<>();
        for (int at = find(input, 0); at + MARK.length < input.length && steps.size() < MAX_STEPS; ) {
            int control = Byte.toUnsignedInt(input[at + MARK.length]);
            int start = at + MARK.length + 1;
            at = find(input, start);
            steps.add(new Step(
                    Link.values()[(control & 7) % Link.values().length],
                    control >> 3 & 3,
                    PAUSES_MS[control >> 5] * MS,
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

    byte[] toBytes() {
        return bytes.toByteArray();
    }
}
