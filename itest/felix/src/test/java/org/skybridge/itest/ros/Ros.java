package org.skybridge.itest.ros;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.itest.Launched;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Needs;

/** The tools of one ROS 2 release on one middleware. A warning from any of them fails the test. */
final class Ros implements AutoCloseable {
    static final List<String> RELEASES = List.of("humble", "jazzy");
    static final String FAST_DDS = "rmw_fastrtps_cpp";
    static final String CYCLONE = "rmw_cyclonedds_cpp";

    private static final Pattern WARNING = Pattern.compile("(?i)warn|error|fail(ed|ure)|traceback");

    final String release;
    private final String middleware;
    private final Path folder;
    private final Map<String, String> environment = new HashMap<>();
    private boolean hasDaemon;

    Ros(Path folder, String release, String middleware) {
        this.folder = folder;
        this.release = release;
        this.middleware = middleware;
        environment.putAll(
                Map.of("RMW_IMPLEMENTATION", middleware, "ROS_HOME", folder.toString(), "PYTHONUNBUFFERED", "1"));
    }

    /** Each release on each middleware, or those whose names {@code -Dskybridge.ros} finds. */
    static List<Ros> all(Path folder) {
        Pattern wanted = Pattern.compile(System.getProperty("skybridge.ros", ""));
        return RELEASES.stream()
                .flatMap(
                        release -> Stream.of(FAST_DDS, CYCLONE).map(middleware -> new Ros(folder, release, middleware)))
                .filter(ros -> wanted.matcher(ros.toString()).find())
                .toList();
    }

    boolean isOnFastDds() {
        return middleware.equals(FAST_DDS);
    }

    Ros with(String variable, String value) {
        environment.put(variable, value);
        return this;
    }

    /** Starts a line of the shell with the release's environment. */
    Launched start(String line) {
        String setup = Needs.peer(release + "/env.sh").toString();
        return new Launched(folder, environment, List.of("sh", "-c", ". \"$0\" && exec " + line, setup));
    }

    /** Runs {@code ros2} with these arguments to its end. Its output must have each of the texts. */
    void expect(String arguments, String... texts) {
        Launched.Result result = run(arguments);
        assertEquals(describe(arguments, result), 0, result.status());
        assertEquals(describe(arguments, result), List.of(), missing(result, texts));
    }

    /** The same for a question to the daemon, which may not have found everything yet. */
    void eventually(String arguments, String... texts) {
        if (!hasDaemon) {
            hasDaemon = true;
            run("daemon start");
        }
        AtomicReference<Launched.Result> last = new AtomicReference<>();
        Await.until(() -> describe(arguments, last.get()), () -> {
            last.set(run(arguments));
            return missing(last.get(), texts).isEmpty();
        });
    }

    private Launched.Result run(String arguments) {
        try (Launched tool = start("ros2 " + arguments)) {
            Await.until(
                    () -> this + ": ros2 " + arguments + "\n" + tool.out() + tool.err(),
                    () -> !tool.process().isAlive());
            assertQuiet(this + ": ros2 " + arguments, tool);
            return tool.await();
        }
    }

    static void assertQuiet(String what, Launched node) {
        String output = node.out() + node.err();
        assertFalse(what + " warned:\n" + output, WARNING.matcher(output).find());
    }

    private static List<String> missing(Launched.Result result, String... texts) {
        List<String> missing = new ArrayList<>(List.of(texts));
        missing.removeIf(result.out()::contains);
        return missing;
    }

    private String describe(String arguments, Launched.Result result) {
        return this + ": ros2 " + arguments + "\n" + result.out() + result.err();
    }

    @Override
    public String toString() {
        return release + " " + middleware;
    }

    @Override
    public void close() {
        if (hasDaemon) {
            start("ros2 daemon stop").await();
        }
    }
}
