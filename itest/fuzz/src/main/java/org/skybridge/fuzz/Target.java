package org.skybridge.fuzz;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** One parser under test. */
public interface Target {
    /** Throws if the parser does what it must not. */
    void accept(byte[] input) throws Exception;

    /** Valid inputs to start from. */
    List<byte[]> seeds() throws IOException;

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    static List<byte[]> texts(String... texts) {
        return Stream.of(texts)
                .map(text -> text.getBytes(StandardCharsets.UTF_8))
                .toList();
    }

    /** A file for a parser that reads one. */
    static Path scratchFile() {
        try {
            Path file = Files.createTempFile("skybridge-fuzz", null);
            file.toFile().deleteOnExit();
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
