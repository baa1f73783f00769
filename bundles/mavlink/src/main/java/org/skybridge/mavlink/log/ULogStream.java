package org.skybridge.mavlink.log;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Supplier;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.Message;

/**
 * PX4's ULog, in numbered slices. Only whole messages are written, so the file stays readable across a lost slice.
 *
 * <pre>
 * slice:    sequence u16 | target system | target component | length | offset of its first message, or 255 | data[249]
 * stream:   "ULog" and 12 more bytes, then messages:  size u16 | type | size bytes
 * </pre>
 */
final class ULogStream extends FlightLog {
    private static final Message COMMAND_LONG = Message.builtIn(76);
    private static final int LOGGING_DATA = 266;
    private static final int LOGGING_DATA_ACKED = 267;
    private static final Message LOGGING_ACK = Message.builtIn(268);
    private static final int LOGGING_START = 2510;
    private static final int LOGGING_STOP = 2511;

    private static final int DATA_AT = 6;
    private static final int DATA_BYTES = 249;
    private static final long MAGIC = 0x3512_0167_6F4C_55L;
    private static final int FILE_HEADER = 16;
    private static final int MESSAGE_HEADER = 3;

    private final ByteBuffer message =
            ByteBuffer.allocate(MESSAGE_HEADER + 0xFFFF).order(ByteOrder.LITTLE_ENDIAN);
    private int nextSequence;
    private boolean inHeader;
    private boolean inGap;
    private long sliceNs;

    ULogStream(LogClient client, Supplier<LogFile> newFile) {
        super(client, newFile);
    }

    @Override
    void sendStart() {
        command(LOGGING_START);
    }

    @Override
    void sendStop() {
        command(LOGGING_STOP);
    }

    private void command(int command) {
        client.begin(COMMAND_LONG).put(new byte[7 * Float.BYTES]).putShort((short) command);
        client.putTarget().put((byte) 0);
        client.send(COMMAND_LONG);
    }

    @Override
    boolean onFrame(Frame frame) {
        if (frame.id != LOGGING_DATA && frame.id != LOGGING_DATA_ACKED) {
            return false;
        }
        int sequence = (int) frame.field(0, 2);
        if (frame.id == LOGGING_DATA_ACKED) {
            client.begin(LOGGING_ACK).putShort((short) sequence);
            client.putTarget();
            client.send(LOGGING_ACK);
        }
        if (file == null) {
            if (stopAsked) {
                return false;
            }
            if (sequence != 0 || frame.field(DATA_AT, 7) != MAGIC) {
                // An earlier run asked for this stream, and it is unreadable without its beginning.
                stop();
                return false;
            }
            file = newFile.get();
            nextSequence = 0;
            inHeader = true;
            inGap = false;
            message.clear();
        }
        short gap = (short) (sequence - nextSequence);
        if (gap >= 0) {
            nextSequence = sequence + 1;
            if (gap > 0 && !inHeader) {
                noteDropout(file, frame.receivedNs);
            }
            sliceNs = frame.receivedNs;
            take(frame, file);
        }
        return true;
    }

    /** ULog has a message for a gap, which analysis tools show. */
    private void noteDropout(LogFile to, long nowNs) {
        inGap = true;
        message.clear().putShort((short) 2).put((byte) 'O').putShort((short)
                Math.min(0xFFFF, (nowNs - sliceNs) / 1_000_000));
        to.append(message, 0, message.position());
        message.clear();
    }

    private void take(Frame frame, LogFile to) {
        int length = Math.min(DATA_BYTES, frame.field(4));
        for (int i = inGap ? frame.field(5) : 0; i < length; i++) {
            inGap = false;
            int held = message.put((byte) frame.field(DATA_AT + i)).position();
            if (held == (inHeader ? FILE_HEADER : MESSAGE_HEADER + message.getChar(0))) {
                to.append(message, 0, held);
                message.clear();
                inHeader = false;
            }
        }
    }

    @Override
    String advice() {
        return "PX4 streams its log to one program at a time, on a link of at least 5000 B/s (MAV_n_RATE), and only if SDLOG_BACKEND allows it.";
    }
}
