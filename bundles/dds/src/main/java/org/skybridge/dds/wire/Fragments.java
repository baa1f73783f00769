package org.skybridge.dds.wire;

import java.nio.ByteBuffer;

/** The fragments of one DATA_FRAG, checked to lie within their sample. Reused, and only borrowed. */
public final class Fragments {
    public ByteBuffer buffer = ByteBuffer.allocate(0);
    public int offset;
    public int length;
    /** Counted from 0. */
    public int first;

    public int count;
    public int fragmentBytes;
    /** The whole payload, header included. */
    public int sampleBytes;
}
