package org.skybridge.zenoh.codec;

import java.nio.ByteBuffer;

/** A network message on its way out: a head written here, then a body that stays where it is. It is reused. */
public final class Message {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

    private final byte[] headBytes = new byte[KeyExpr.MAX_BYTES + 512];
    private final WireWriter head = new WireWriter(headBytes);
    private ByteBuffer body = NOTHING;
    private int bodyAt;
    private int bodyLength;

    /** Starts a message with no body. */
    public WireWriter start() {
        return start(NOTHING, 0, 0);
    }

    public WireWriter start(ByteBuffer body, int offset, int length) {
        this.body = body;
        this.bodyAt = offset;
        this.bodyLength = length;
        return head.reset();
    }

    public int length() {
        return head.length() + bodyLength;
    }

    public void copyTo(byte[] target, int offset) {
        System.arraycopy(headBytes, 0, target, offset, head.length());
        body.get(bodyAt, target, offset + head.length(), bodyLength);
    }
}
