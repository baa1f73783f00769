package org.skybridge.dds;

import java.nio.ByteBuffer;

/** The fragments of one DATA_FRAG, checked to lie within their sample. Reused, and only borrowed. */
final class Fragments {
    ByteBuffer buffer = ByteBuffer.allocate(0);
    int offset;
    int length;
    /** Counted from 0. */
    int first;

    int count;
    int fragmentBytes;
    /** The whole payload, header included. */
    int sampleBytes;
}
