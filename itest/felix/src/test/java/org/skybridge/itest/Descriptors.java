package org.skybridge.itest;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What a process has open. */
record Descriptors(long pid) {
    /** All but connected UDP sockets, which open whenever a DDS reader becomes busy. */
    long others() {
        List<String> targets = targets();
        return targets.size() - connectedUdp(targets);
    }

    long connectedUdp() {
        return connectedUdp(targets());
    }

    private long connectedUdp(List<String> targets) {
        try (Stream<String> table = Files.lines(Path.of("/proc/" + pid + "/net/udp"))) {
            // The fourth column is the state, and the tenth the inode.
            return table.map(line -> line.strip().split(" +"))
                    .filter(row -> row[3].equals("01") && targets.contains("socket:[" + row[9] + "]"))
                    .count();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private List<String> targets() {
        return Stream.of(new File("/proc/" + pid + "/fd").listFiles())
                .flatMap(Descriptors::target)
                .toList();
    }

    private static Stream<String> target(File descriptor) {
        try {
            return Stream.of(Files.readSymbolicLink(descriptor.toPath()).toString());
        } catch (IOException closedMeanwhile) {
            return Stream.empty();
        }
    }
}
