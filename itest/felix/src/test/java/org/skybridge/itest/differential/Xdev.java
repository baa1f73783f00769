package org.skybridge.itest.differential;

import static org.junit.Assert.assertEquals;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import org.skybridge.api.topic.RosNames;
import org.skybridge.itest.Background;
import org.skybridge.testkit.DdsPeer;

/** eProsima's client in a process of its own, on UDP. The program is {@code itest/peers/xdev.c}. */
final class Xdev implements AutoCloseable {
    private final Background threads;
    private final Process process;
    private final PrintStream commands;
    private final Queue<Integer> statuses = new ConcurrentLinkedQueue<>();
    private final Map<Integer, BiConsumer<Integer, Long>> readers = new ConcurrentHashMap<>();

    Xdev(Background threads, Path program, int port) throws IOException {
        this.threads = threads;
        process = new ProcessBuilder(program.toString(), "udp", "127.0.0.1", "" + port)
                .redirectErrorStream(true)
                .start();
        commands = new PrintStream(process.getOutputStream(), true, StandardCharsets.UTF_8);
        threads.start("xdev", () -> {
            try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
                lines.lines().forEach(line -> onEvent(line.split(" ", -1)));
            }
        });
    }

    ProcessHandle process() {
        return process.toHandle();
    }

    /** Runs a command, and returns its status. */
    int ask(String command) {
        commands.println(command);
        threads.await("xdev's answer to " + command, () -> !statuses.isEmpty());
        return statuses.remove();
    }

    void must(String command) {
        assertEquals("xdev's status for " + command, 0, ask(command));
    }

    /** The handler gets the number of each sample, and the time when the client passed it on. Returns the reader's id. */
    int expect(BiConsumer<Integer, Long> handler) {
        int id = readers.size() + 1;
        readers.put(id, handler);
        return id;
    }

    void subscribe(Command.Topic topic, BiConsumer<Integer, Long> handler) {
        DdsPeer.Policy policy = topic.policy();
        must("r %d 0 %s %s %s %s %s"
                .formatted(
                        expect(handler),
                        RosNames.topicToDds(topic.name()),
                        RosNames.typeToDds(Command.TYPE),
                        policy.reliable() ? "rel" : "be",
                        policy.durable() ? "tl" : "vol",
                        policy.depth() == 0 ? "all" : policy.depth()));
    }

    private void onEvent(String[] words) {
        if (words[0].equals("done")) {
            statuses.add(Integer.parseInt(words[1]));
        } else if (words[0].equals("rx")) {
            assertEquals("whether sample " + words[3] + " is whole", "1", words[4]);
            readers.get(Integer.parseInt(words[1]))
                    .accept(Integer.parseUnsignedInt(words[3]), (long) (Double.parseDouble(words[5]) * 1e6));
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
