package org.skybridge.itest.differential;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.skybridge.itest.Background;

/**
 * Finds the times when the host kept a command's way from running. Those are the periods in which this class's own
 * thread woke late, or in which a thread of a watched process mostly waited for a processor, by the kernel's count.
 * Time that a gateway spends working or sleeping never counts.
 */
final class HostDelays {
    private static final long PERIOD_MS = 50;
    private static final long PERIOD_NS = PERIOD_MS * 1_000_000;

    private final Spans spans = new Spans();
    private final Set<ProcessHandle> watched = ConcurrentHashMap.newKeySet();
    private final Map<Path, Long> waitedNs = new HashMap<>();
    private final Map<Path, Boolean> compilers = new HashMap<>();
    private volatile long ignoredNs = PERIOD_NS / 2;
    private volatile long lookedNs = System.nanoTime();

    HostDelays(Background threads) {
        watch(ProcessHandle.current());
        threads.every("host delays", PERIOD_MS, this::look);
    }

    void watch(ProcessHandle process) {
        watched.add(process);
    }

    /** A gateway has to cope with the load that a script makes. From now on, only one long wait counts, and not many short ones. */
    void expectLoad() {
        ignoredNs = 2 * PERIOD_NS;
    }

    /** A node's library can hold a write for a second, behind the node's own discovery. That is not the gateway's time either. */
    void onWritten(long askedNs, long doneNs) {
        if (doneNs - askedNs > ignoredNs) {
            spans.add(askedNs, doneNs);
        }
    }

    /** Waits until the delays up to now are known. */
    Spans upToNow(Background threads) {
        long nowNs = System.nanoTime();
        threads.await("the host's delays", () -> lookedNs > nowNs + PERIOD_NS);
        return spans;
    }

    private void look() {
        long longestNs = 0;
        watched.removeIf(process -> !process.isAlive());
        for (ProcessHandle process : watched) {
            for (Path thread : threadsOf(process)) {
                longestNs = Math.max(longestNs, waitedSinceLastLook(thread));
            }
        }
        long nowNs = System.nanoTime();
        longestNs = Math.max(longestNs, nowNs - lookedNs - PERIOD_NS);
        if (longestNs > ignoredNs) {
            // The kernel counts a wait when it ends, which was at some time since the last look.
            spans.add(Math.min(lookedNs, nowNs - longestNs - PERIOD_NS / 2), nowNs);
        }
        lookedNs = nowNs;
    }

    private static List<Path> threadsOf(ProcessHandle process) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid() + "/task"))) {
            return threads.toList();
        } catch (IOException | UncheckedIOException ended) {
            return List.of();
        }
    }

    /** No command waits for a JVM's compiler threads. */
    private long waitedSinceLastLook(Path thread) {
        try {
            if (!compilers.containsKey(thread)) {
                compilers.put(thread, Files.readString(thread.resolve("comm")).contains("Compiler"));
            }
            if (compilers.get(thread)) {
                return 0;
            }
            long totalNs =
                    Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ", 3)[1]);
            Long beforeNs = waitedNs.put(thread, totalNs);
            return beforeNs == null ? 0 : totalNs - beforeNs;
        } catch (IOException ended) {
            return 0;
        }
    }
}
