package org.skybridge.internal.support;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/** Reads the files that an operator names, and says in the same words everywhere why one cannot be used. */
public final class UserFiles {
    private UserFiles() {}

    /** The whole of a regular file. It blocks, so not on the loop. */
    public static byte[] read(Path file, int maxMebibytes) throws IOException {
        // Opening a pipe would wait for ever.
        if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
            throw new IOException("it is not a regular file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(maxMebibytes << 20);
            if (in.read() >= 0) {
                throw new IOException("it is larger than " + maxMebibytes + " MiB");
            }
            return bytes;
        }
    }

    /** Without the path, which is all that the JDK says of the commonest faults. */
    public static String reason(Throwable fault) {
        if (fault instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        if (fault instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (fault instanceof NotDirectoryException) {
            return "it is not a folder";
        }
        if (fault instanceof FileAlreadyExistsException) {
            return "it exists, and is never overwritten";
        }
        String reason = fault instanceof FileSystemException named ? named.getReason() : fault.getMessage();
        return Objects.requireNonNullElse(reason, fault.toString());
    }
}
