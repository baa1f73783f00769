package org.skybridge.zenoh.codec;

/** The peer broke the protocol, so the rest of its bytes cannot be trusted. It ends that session and goes no further. */
public final class MalformedException extends Exception {
    private static final long serialVersionUID = 1;

    public MalformedException(String reason) {
        super(reason, null, false, false);
    }

    public static MalformedException unknown(String what, int id) {
        return new MalformedException("unknown " + what + " 0x" + Integer.toHexString(id));
    }
}
