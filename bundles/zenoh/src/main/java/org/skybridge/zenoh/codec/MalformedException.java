package org.skybridge.zenoh.codec;

/** The peer broke the protocol, so the rest of its bytes cannot be trusted. It ends that session and goes no further. */
public final class MalformedException extends Exception {
    private static final long serialVersionUID = 1;

    private final boolean pastLimit;

    public MalformedException(String reason) {
        this(reason, false);
    }

    private MalformedException(String reason, boolean pastLimit) {
        super(reason, null, false, false);
        this.pastLimit = pastLimit;
    }

    /** The message is sound, but asks for more than a session may have. */
    public static MalformedException pastLimit(String reason) {
        return new MalformedException(reason, true);
    }

    public boolean isPastLimit() {
        return pastLimit;
    }

    public static MalformedException unknown(String what, int id) {
        return new MalformedException("unknown " + what + " 0x" + Integer.toHexString(id));
    }
}
