package org.skybridge.record;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** Says why a file operation failed, without the path that the JDK's messages repeat. */
final class FileFaults {
    private FileFaults() {}

    static String reason(Exception fault) {
        if (fault instanceof FileAlreadyExistsException) {
            return "it exists, and is never overwritten";
        }
        if (fault instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (fault instanceof AccessDeniedException) {
            return "permission denied";
        }
        String reason = fault instanceof FileSystemException named ? named.getReason() : fault.getMessage();
        return Objects.requireNonNullElse(reason, fault.toString());
    }
}
