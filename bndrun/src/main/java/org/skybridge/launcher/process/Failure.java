package org.skybridge.launcher.process;

import java.io.IOException;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;

/** Ends a command with one message for the operator. */
public final class Failure extends RuntimeException {
    public static final int FAILED = 1;
    public static final int BAD_USAGE = 2;
    private static final long serialVersionUID = 1;

    private final int status;

    public Failure(String message) {
        this(FAILED, message);
    }

    public Failure(String what, IOException cause) {
        super(what + ": " + UserFiles.reason(cause), cause);
        this.status = FAILED;
    }

    private Failure(int status, String message) {
        super(message);
        this.status = status;
    }

    public static Failure usage(String message) {
        return new Failure(BAD_USAGE, message);
    }

    /** Prints the message, and returns the exit status. */
    public int report() {
        System.err.println("skybridge: " + Words.printable(String.valueOf(getMessage())));
        return status;
    }

    public int status() {
        return status;
    }
}
