package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a gateway's process holds after a full collection.
 *
 * @param residentKiB the memory that no file backs: the heap, the JVM's own, and what native code has taken
 * @param loaders of bundles
 */
record Vitals(long heapKiB, long residentKiB, long threads, long descriptors, long loaders, long stateKiB) {
    /**
     * However many updates there are, the JVM may keep two old loaders: the sleeping loop's compiled code can have one's
     * classes inlined, and Java 17 caches the last record whose {@code equals} it linked.
     */
    static final int LOADERS_THAT_THE_JVM_KEEPS = 2;

    static Vitals of(Gateway gateway) throws IOException {
        Path folder = gateway.file().getParent();
        String pid = Long.toString(gateway.launched().process().pid());
        // An old class loader goes in the collection after the one that let its jars be closed.
        // Only every fourth full collection compacts all of the heap. After the others, gaps count as arrays.
        Path commands = Files.writeString(
                folder.resolve("jcmd.txt"),
                "GC.run\nGC.run_finalization\n" + "GC.class_histogram\n".repeat(4) + "VM.classloader_stats\n");
        String jcmd = System.getProperty("java.home") + "/bin/jcmd";
        Launched.Result result = new Launched(folder, Map.of(), List.of(jcmd, pid, "-f", commands.toString())).await();
        assertEquals(result.out() + result.err(), 0, result.status());
        Files.writeString(folder.resolve("histogram.txt"), result.out());
        String status = Files.readString(Path.of("/proc", pid, "status"));
        try (Stream<Path> state = Files.walk(gateway.state())) {
            return new Vitals(
                    number("\nTotal +\\d+ +(\\d+)", result.out()) / 1024,
                    number("RssAnon:\\s+(\\d+)", status),
                    number("Threads:\\s+(\\d+)", status),
                    new File("/proc/" + pid + "/fd").list().length,
                    result.out()
                            .lines()
                            .filter(line -> line.matches("0x.*BundleClassLoader"))
                            .count(),
                    state.mapToLong(file -> file.toFile().length()).sum() / 1024);
        }
    }

    /** Requires that nothing has grown since the earlier reading by more than the slack. */
    void assertFlat(Vitals earlier, Vitals slack) {
        assertTrue(
                "from " + earlier + "\n  to " + this + "\npast " + slack,
                heapKiB <= earlier.heapKiB + slack.heapKiB
                        && residentKiB <= earlier.residentKiB + slack.residentKiB
                        && threads <= earlier.threads + slack.threads
                        && descriptors <= earlier.descriptors + slack.descriptors
                        && loaders <= earlier.loaders + slack.loaders
                        && stateKiB <= earlier.stateKiB + slack.stateKiB);
    }

    /** The least of those that the pattern finds. */
    private static long number(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .mapToLong(found -> Long.parseLong(found.group(1)))
                .min()
                .orElseThrow(() -> new AssertionError(pattern + " in " + text));
    }
}
