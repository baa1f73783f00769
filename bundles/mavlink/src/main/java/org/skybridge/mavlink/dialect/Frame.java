package org.skybridge.mavlink.dialect;

import java.nio.ByteBuffer;
import org.skybridge.internal.mavlink.Frames;

/** The frame in hand, with its header read once. It is used again for each frame, and borrows the bytes. */
public final class Frame {
    public ByteBuffer buffer = ByteBuffer.allocate(0);
    public byte[] bytes = {};
    public int at;
    public int length;
    public int id;
    /** As {@link Frames#source} gives it. */
    public int source;

    public int sequence;
    public long receivedNs;

    /** Takes the frame between a heap buffer's position and limit. */
    public Frame wrap(ByteBuffer frame, long arrivalNs) {
        buffer = frame;
        bytes = frame.array();
        at = frame.arrayOffset() + frame.position();
        length = frame.remaining();
        id = Frames.id(bytes, at);
        source = Frames.source(bytes, at);
        sequence = Frames.sequence(bytes, at);
        receivedNs = arrivalNs;
        return this;
    }

    /** See {@link Frames#field(byte[], int, int)}. */
    public int field(int offset) {
        return Frames.field(bytes, at, offset);
    }

    public long field(int offset, int size) {
        return Frames.field(bytes, at, offset, size);
    }
}
