package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The built distribution, running as a process with its own state folder. Closing it stops it. */
public final class Gateway implements AutoCloseable {
    /** In the line that the launcher logs once the gateway serves. */
    public static final String READY = "running; the state folder is";

    private final Path folder;
    private final Map<String, String> environment;
    private final Launched launched;

    private Gateway(List<String> wrapper, Path folder, Map<String, String> environment, String... args) {
        this.folder = folder;
        this.environment = new HashMap<>(environment);
        this.environment.put("SKYBRIDGE_STATE", state().toString());
        this.launched = Launched.skybridge(wrapper, folder, this.environment, args);
        try {
            launched.awaitOutput(READY);
        } catch (AssertionError e) {
            launched.close();
            throw e;
        }
    }

    /** Runs the text as {@code gateway.yaml} in a scratch folder. */
    public static Gateway run(Path folder, String yaml) throws IOException {
        Files.writeString(folder.resolve("gateway.yaml"), yaml);
        return start(folder, Map.of(), "run", "gateway.yaml");
    }

    /** Runs a command line that serves, in a scratch folder, and waits until it does. */
    public static Gateway start(Path folder, Map<String, String> environment, String... args) {
        return start(List.of(), folder, environment, args);
    }

    /** Through a program such as {@code nsenter}. */
    public static Gateway start(List<String> wrapper, Path folder, Map<String, String> environment, String... args) {
        return new Gateway(wrapper, folder, environment, args);
    }

    /** Writes a file in one step, so that a gateway which watches it never reads a part. */
    static void save(Path file, String text) throws IOException {
        Files.move(Files.writeString(file.resolveSibling(".next"), text), file, StandardCopyOption.ATOMIC_MOVE);
    }

    public Launched launched() {
        return launched;
    }

    public String log() {
        return launched.err();
    }

    /** The errors in its log, but for reports of a stalled loop, which a loaded machine causes too. */
    public List<String> errors() {
        return errorsIn(log());
    }

    static List<String> errorsIn(String log) {
        return log.lines()
                .filter(line -> line.contains("Z ERROR ") || line.contains("OutOfMemory"))
                .filter(line -> !line.contains("has blocked the loop"))
                .toList();
    }

    public Path state() {
        return folder.resolve("state");
    }

    public Path file() {
        return folder.resolve("gateway.yaml");
    }

    /** Runs a command through {@code skybridge shell}, requires that it succeeds, and returns its output. */
    public String shell(String... words) {
        Launched.Result result = startShell(words).await();
        assertEquals(List.of(words) + " printed " + result.out() + result.err(), 0, result.status());
        return result.out();
    }

    public Launched startShell(String... words) {
        return Launched.skybridge(
                folder,
                environment,
                Stream.concat(Stream.of("shell"), Stream.of(words)).toArray(String[]::new));
    }

    /** Drops a jar into {@code deploy/}, and returns where it lies. */
    public Path deploy(Path jar) throws IOException {
        return Files.copy(
                jar, state().resolve("deploy").resolve(jar.getFileName()), StandardCopyOption.REPLACE_EXISTING);
    }

    @Override
    public void close() {
        launched.process().destroy();
        launched.await();
    }
}
