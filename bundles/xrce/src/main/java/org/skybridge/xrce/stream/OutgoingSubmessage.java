package org.skybridge.xrce.stream;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.topic.Sample;
import org.skybridge.xrce.wire.CdrWriter;
import org.skybridge.xrce.wire.Submessage;
import org.skybridge.xrce.wire.Xrce;

/**
 * A submessage on its way into a stream, with its content still in the caller's buffer. It is reused.
 *
 * <pre>
 * submessage header[4] | request[4] | content
 * </pre>
 */
final class OutgoingSubmessage {
    static final int NO_READER = -1;

    private static final int HEAD_BYTES = Xrce.SUBHEADER_BYTES + Xrce.REQUEST_BYTES;

    private final ByteBuffer head = ByteBuffer.allocate(HEAD_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private ByteBuffer content = head;
    private int offset;
    int length;
    long expiresNs;
    DropReport report;

    private final DropReport counting;

    /** {@code counting} takes the drops of all that is not a sample. */
    OutgoingSubmessage(DropReport counting) {
        this.counting = counting;
        report = counting;
    }

    OutgoingSubmessage control(int id, int flags, int request, CdrWriter bytes) {
        expiresNs = Xrce.NEVER;
        report = counting;
        return set(id, flags, request, bytes.buffer(), 0, bytes.size());
    }

    OutgoingSubmessage sample(int id, int request, Sample sample, long expiresNs, DropReport report) {
        this.expiresNs = expiresNs;
        this.report = report;
        return set(id, 0, request, sample.buffer(), sample.offset(), sample.length());
    }

    private OutgoingSubmessage set(int id, int flags, int request, ByteBuffer content, int offset, int length) {
        int payload = Xrce.REQUEST_BYTES + length;
        // A length that does not fit is sent as 0, which means the rest of the fragments.
        Submessage.writeHeader(head, 0, id, flags, payload > 0xFFFF ? 0 : payload);
        head.putInt(Xrce.SUBHEADER_BYTES, Integer.reverseBytes(request));
        this.content = content;
        this.offset = offset;
        this.length = length;
        return this;
    }

    int size() {
        return HEAD_BYTES + length;
    }

    boolean isSample() {
        return head.get(0) == Xrce.DATA || head.get(0) == Xrce.WRITE_DATA;
    }

    /** The device's object that a DATA is for. */
    int reader() {
        return head.get(0) == Xrce.DATA
                ? Xrce.objectOf(Integer.reverseBytes(head.getInt(Xrce.SUBHEADER_BYTES)))
                : NO_READER;
    }

    /** eProsima's client skips twice the length of a service's reply, and so misreads whatever follows one. */
    boolean endsMessage() {
        return head.get(0) == Xrce.DATA && Xrce.kindOf(head.get(HEAD_BYTES - 1)) == Xrce.REQUESTER;
    }

    /** Copies a slice. One that starts at 0 holds the whole head, and no other holds any of it. */
    void copy(int from, ByteBuffer out, int at, int bytes) {
        if (from == 0) {
            out.putLong(at, head.getLong(0)).put(at + HEAD_BYTES, content, offset, bytes - HEAD_BYTES);
        } else {
            out.put(at, content, offset + from - HEAD_BYTES, bytes);
        }
    }
}
