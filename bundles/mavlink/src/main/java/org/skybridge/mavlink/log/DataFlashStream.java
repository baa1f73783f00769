package org.skybridge.mavlink.log;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.skybridge.mavlink.dialect.Frame;

/**
 * ArduPilot's log, in numbered blocks. ArduPilot sends a block again until it is acknowledged, so a block is acknowledged
 * only once there is room for it, and the file has no gaps.
 *
 * <pre>
 * block:    number u32 | target system | target component | data[200]
 * status:   number u32 | target system | target component | 1, to acknowledge
 * </pre>
 */
final class DataFlashStream implements FlightLog {
    private static final int DATA_BLOCK = 184;
    private static final int BLOCK_STATUS = 185;
    private static final int STOP = Integer.MAX_VALUE - 2;
    private static final int START = Integer.MAX_VALUE - 1;
    private static final int DATA_AT = 6;
    private static final int BLOCK_BYTES = 200;
    /** How many blocks are kept while an earlier one is missing. */
    private static final int WINDOW = 512;

    private final Client client;
    private final ByteBuffer blocks = ByteBuffer.allocate(WINDOW * BLOCK_BYTES);
    private final boolean[] held = new boolean[WINDOW];
    private @Nullable LogFile file;
    private long next;
    private boolean stopAsked;

    DataFlashStream(Client client) {
        this.client = client;
    }

    /** ArduPilot ignores a request while it streams, so a stream that an earlier run began is stopped first. */
    @Override
    public void request() {
        stopAsked = false;
        status(STOP);
        status(START);
    }

    @Override
    public void stop() {
        stopAsked = true;
        status(STOP);
        if (file != null) {
            file.close();
        }
        file = null;
    }

    private void status(int number) {
        client.begin(BLOCK_STATUS).putInt(number);
        client.putTarget().put((byte) 1);
        client.send();
    }

    @Override
    public boolean onFrame(Frame frame) {
        long number = frame.field(0, 4);
        if (frame.id != DATA_BLOCK || (file == null && (stopAsked || number != 0))) {
            return false;
        }
        if (file == null) {
            file = client.open("bin");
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
    public @Nullable LogFile file() {
        return file;
    }

    @Override
    public String advice() {
        return "ArduPilot streams its log only if LOG_BACKEND_TYPE includes MAVLink (2), and while disarmed only with LOG_DISARMED.";
    }
}
