package org.skybridge.internal.linux;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * A copy of a native descriptor, as a file of JDK classes alone.
 *
 * @param descriptor the copy's number
 */
public record AdoptedFile(RandomAccessFile file, int descriptor) {
    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");

    /** The JDK cannot adopt a descriptor. So it opens a pipe, and the copy takes the pipe's place. */
    public static AdoptedFile of(int original) throws IOException {
        int[] pipe = new int[2];
        Libc.require("pipe2", pipe, Libc.O_CLOEXEC);
        try {
            RandomAccessFile file = new RandomAccessFile(entry(pipe[0]).toFile(), "rw");
            try {
                return new AdoptedFile(file, Libc.require("dup3", original, thirdDescriptorOf(pipe), Libc.O_CLOEXEC));
            } catch (IOException e) {
                file.close();
                throw e;
            }
        } finally {
            Libc.call("close", pipe[0]);
            Libc.call("close", pipe[1]);
        }
    }

    private static int thirdDescriptorOf(int[] pipe) throws IOException {
        Path identity = Files.readSymbolicLink(entry(pipe[0]));
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(DESCRIPTORS)) {
            for (Path entry : entries) {
                int number = Integer.parseInt(DESCRIPTORS.relativize(entry).toString());
                if (number != pipe[0] && number != pipe[1] && leadsTo(entry, identity)) {
                    return number;
                }
            }
        }
        throw new IOException(DESCRIPTORS + " does not list this process's files");
    }

    private static boolean leadsTo(Path entry, Path identity) throws IOException {
        try {
            return Files.readSymbolicLink(entry).equals(identity);
        } catch (NoSuchFileException closedByAnotherThread) {
            return false;
        }
    }

    private static Path entry(int descriptor) {
        return DESCRIPTORS.resolve(Integer.toString(descriptor));
    }
}
