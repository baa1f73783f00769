package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.skybridge.testkit.Await;

/** A process of the distribution, with its output in files. Closing it kills it. */
public final class Launched implements AutoCloseable {
    /** How a process ended. */
    public record Result(int status, String out, String err) {}

    private final Process process;
    private final Path out;
    private final Path err;

    /** It runs in the folder, and keeps its default state there too. */
    public Launched(Path folder, Map<String, String> environment, List<String> command) {
        try {
            out = Files.createTempFile(folder, "out", ".log");
            err = Files.createTempFile(folder, "err", ".log");
            ProcessBuilder builder = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment()
                    .keySet()
                    .removeIf(name -> name.matches("SKYBRIDGE_.*|ROS_.*|AMENT_.*|JAVA_(TOOL_)?OPT(ION)?S"));
            builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
            builder.environment().put("XDG_STATE_HOME", folder.resolve("xdg").toString());
            builder.environment().putAll(environment);
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts {@code bin/skybridge}. */
    public static Launched skybridge(Path folder, Map<String, String> environment, String... args) {
        return skybridge(List.of(), folder, environment, args);
    }

    /** Through a program such as {@code nsenter}. */
    public static Launched skybridge(
            List<String> wrapper, Path folder, Map<String, String> environment, String... args) {
        List<String> command = new ArrayList<>(wrapper);
        command.add(Distribution.home().resolve("bin/skybridge").toString());
        command.addAll(List.of(args));
        return new Launched(folder, environment, command);
    }

    /** Starts a line of the system's shell. */
    public static Launched shell(Path folder, String line) {
        return new Launched(folder, Map.of(), List.of("sh", "-c", line));
    }

    /** Runs a line of the system's shell, requires that it succeeds, and returns its output. */
    public static String must(Path folder, String line) {
        Result result = shell(folder, line).await();
        assertEquals(line + ": " + result.err(), 0, result.status());
        return result.out();
    }

    public Process process() {
        return process;
    }

    public String out() {
        return read(out);
    }

    public String err() {
        return read(err);
    }

    /** Waits for the text in either output, and fails at once if the process ends without it. */
    public void awaitOutput(String text) {
        try {
            Await.until("'" + text + "'", () -> !process.isAlive() || (out() + err()).contains(text));
        } catch (AssertionError timedOut) {
            throw new AssertionError("no '" + text + "' in:\n" + out() + err(), timedOut);
        }
        assertTrue("it ended without '" + text + "':\n" + out() + err(), (out() + err()).contains(text));
    }

    /** By a name such as {@code TERM}. */
    public void signal(String name) throws IOException, InterruptedException {
        assertEquals(
                0,
                new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor());
    }

    public Result await() {
        try {
            Await.until("the end of process " + process.pid(), () -> !process.isAlive());
            return new Result(process.exitValue(), out(), err());
        } finally {
            close();
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), java.nio.charset.StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
