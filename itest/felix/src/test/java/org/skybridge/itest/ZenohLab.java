package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Needs;
import org.skybridge.testkit.Pty;

/** Gateways and zenoh-pico's example programs for one test, all on loopback, all stopped when it ends. */
final class ZenohLab extends TemporaryFolder {
    static final String PICO = "1.9.0";

    private static final Pattern RECEIVED = Pattern.compile("Received \\('([^']*)': '\\[ *(\\d+)]");

    private final ArrayDeque<AutoCloseable> running = new ArrayDeque<>();

    <T extends AutoCloseable> T keep(T started) {
        running.push(started);
        return started;
    }

    Gateway gateway(String yaml) throws IOException {
        return keep(Gateway.run(newFolder().toPath(), yaml));
    }

    /** A client. Being given an endpoint keeps it from scouting by multicast. */
    Launched pico(String version, String endpoint, String example, String... arguments) {
        return example(version, List.of("-m", "client", "-e", endpoint), example, arguments);
    }

    /**
     * A client whose first few sends are slow. {@code z_ping} sends its first ping without waiting to be told of a
     * subscriber, drops it if it has not been, and then waits for ever.
     */
    Launched unhurried(String version, String endpoint, String example, String... arguments) {
        String slow = "strace -qq -D -o /dev/null -e trace=sendto,write"
                + " -e inject=sendto,write:delay_exit=300000:when=3..8 stdbuf -oL";
        return start(slow, version, List.of("-m", "client", "-e", endpoint), example, arguments);
    }

    Launched example(String version, List<String> mode, String example, String... arguments) {
        return start("stdbuf -oL", version, mode, example, arguments);
    }

    private Launched start(String wrapper, String version, List<String> mode, String example, String... arguments) {
        List<String> command = new ArrayList<>(List.of(wrapper.split(" ")));
        command.add(Needs.peer("zenoh-pico-" + version + "/bin/" + example).toString());
        command.addAll(mode);
        command.addAll(List.of(arguments));
        return run(command);
    }

    /** Wires a new pseudo-terminal to the streams, and returns zenoh-pico's name for it. */
    String serialPort(InputStream fromGateway, OutputStream toGateway) {
        Pty port = keep(new Pty());
        copy(fromGateway, port.output());
        copy(port.input(), toGateway);
        return "serial/" + port.path() + "#baudrate=115200";
    }

    static void copy(InputStream from, OutputStream to) {
        Thread wire = new Thread(() -> {
            try {
                from.transferTo(to);
            } catch (IOException e) {
                // Unplugged at the end of the test.
            }
        });
        wire.setDaemon(true);
        wire.start();
    }

    Launched run(List<String> command) {
        return keep(new Launched(getRoot().toPath(), Map.of(), command));
    }

    /** The numbers that {@code z_pub} gave the samples which a {@code z_sub} has printed under a key. */
    static List<Integer> numbers(Launched subscriber, String key) {
        return RECEIVED.matcher(subscriber.out())
                .results()
                .filter(line -> line.group(1).equals(key))
                .map(line -> Integer.valueOf(line.group(2)))
                .toList();
    }

    /** Waits for so many numbers, and requires each to follow the one before. */
    static void assertOnceEach(String what, int count, Supplier<List<Integer>> received) {
        Await.until(what, () -> received.get().size() >= count);
        List<Integer> numbers = received.get();
        for (int i = 1; i < numbers.size(); i++) {
            assertEquals(what + ": " + numbers, numbers.get(i - 1) + 1, (int) numbers.get(i));
        }
    }

    @Override
    protected void after() {
        try {
            for (AutoCloseable each : running) {
                each.close();
            }
        } catch (Exception e) {
            throw new AssertionError(e);
        } finally {
            super.after();
        }
    }
}
