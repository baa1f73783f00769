package org.skybridge.record.mcap;

import java.io.IOException;

/** A part of a file cannot be read. The rest may be. */
public final class DamageException extends IOException {
    private static final long serialVersionUID = 1;

    public DamageException(String reason) {
        super(reason);
    }

    public DamageException(String reason, Throwable cause) {
        super(reason, cause);
    }

    /** Returns the size, unless it is more than is held in memory at once. */
    public static int checkSize(String what, long bytes) throws DamageException {
        if (bytes < 0 || bytes > Mcap.MAX_RECORD_BYTES) {
            throw new DamageException(what + " has " + Long.toUnsignedString(bytes) + " bytes, and at most "
                    + (Mcap.MAX_RECORD_BYTES >> 20) + " MiB can be read");
        }
        return (int) bytes;
    }
}
