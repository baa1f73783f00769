package org.skybridge.launcher;

import java.io.IOException;
import org.skybridge.api.UserFiles;

/** Ends a command with one message for the operator. */
final class Failure extends RuntimeException {
    static final int FAILED = 1;
    static final int BAD_USAGE = 2;
    private static final long serialVersionUID = 1;

    private final int status;

    Failure(String message) {
        this(FAILED, message);
    }

    Failure(String what, IOException cause) {
        super(what + ": " + UserFiles.reason(cause), cause);
        this.status = FAILED;
    }

    private Failure(int status, String message) {
        super(message);
        this.status = status;
    }

    static Failure usage(String message) {
        return new Failure(BAD_USAGE, message);
    }

    int status() {
        return status;
    }
}
