package org.skybridge.mavlink.log;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Supplier;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.Message;

/**
 * ArduPilot's log, in numbered blocks. ArduPilot sends a block again until it is acknowledged, so a block is acknowledged
 * only once there is room for it, and the file has no gaps.
 *
 * <pre>
 * block:    number u32 | target system | target component | data[200]
 * status:   number u32 | target system | target component | 1, to acknowledge
 * </pre>
 */
final class DataFlashStream extends FlightLog {
    private static final int DATA_BLOCK = 184;
    private static final Message BLOCK_STATUS = Message.builtIn(185);
    private static final int STOP = Integer.MAX_VALUE - 2;
    private static final int START = Integer.MAX_VALUE - 1;
    private static final int DATA_AT = 6;
    private static final int BLOCK_BYTES = 200;
    /** How many blocks are kept while an earlier one is missing. */
    private static final int WINDOW = 512;

    private final ByteBuffer blocks = ByteBuffer.allocate(WINDOW * BLOCK_BYTES);
    private final boolean[] held = new boolean[WINDOW];
    private long next;

    DataFlashStream(LogClient client, Supplier<LogFile> newFile) {
        super(client, newFile);
    }

    /** ArduPilot ignores a request while it streams, so a stream that an earlier run began is stopped first. */
    @Override
    void sendStart() {
        status(STOP);
        status(START);
    }

    @Override
    void sendStop() {
        status(STOP);
    }

    private void status(int number) {
        client.begin(BLOCK_STATUS).putInt(number);
        client.putTarget().put((byte) 1);
        client.send(BLOCK_STATUS);
    }

    @Override
    boolean onFrame(Frame frame) {
        long number = frame.field(0, 4);
        if (frame.id != DATA_BLOCK || (file == null && (stopAsked || number != 0))) {
            return false;
        }
        if (file == null) {
            file = newFile.get();
            next = 0;
            Arrays.fill(held, false);
        }
        if (number >= next && number < next + WINDOW) {
            int slot = (int) (number % WINDOW);
            for (int i = 0; i < BLOCK_BYTES; i++) {
                blocks.put(slot * BLOCK_BYTES + i, (byte) frame.field(DATA_AT + i));
            }
            held[slot] = true;
        }
        if (number < next + WINDOW) {
            status((int) number);
        }
        for (int slot = (int) (next % WINDOW);
                held[slot] && file.append(blocks, slot * BLOCK_BYTES, BLOCK_BYTES);
                slot = (int) (++next % WINDOW)) {
            held[slot] = false;
        }
        return true;
    }

    @Override
    String advice() {
        return "ArduPilot streams its log only if LOG_BACKEND_TYPE includes MAVLink (2), and while disarmed only with LOG_DISARMED.";
    }
}
