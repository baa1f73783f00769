package org.skybridge.launcher;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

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
        super(what + ": " + reason(cause), cause);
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

    /** The JDK gives the commonest file errors no message but the path. */
    static String reason(Exception e) {
        if (e instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof FileAlreadyExistsException file) {
            return file.getFile() + " is not a folder";
        }
        String reason = e instanceof FileSystemException file ? file.getReason() : e.getMessage();
        return reason == null ? e.getClass().getSimpleName() : reason;
    }
}
