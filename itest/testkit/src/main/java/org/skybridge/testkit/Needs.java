package org.skybridge.testkit;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.AssumptionViolatedException;

/** What a test needs from outside the project, and what happens when it is absent. */
public final class Needs {
    private Needs() {}

    /** The project's top folder. */
    public static Path root() {
        return Path.of(System.getProperty("skybridge.root"));
    }

    /** A file of the traffic recorded from real peers, in {@code itest/captures}. */
    public static Path capture(String file) {
        return root().resolve("itest/captures").resolve(file);
    }

    /** A file of third-party data, which the project does not ship. Without it the test is skipped, in CI too. */
    public static Path shared(String file) {
        Path path = root().resolve("../shared").resolve(file).normalize();
        if (!Files.exists(path)) {
            System.out.println("skipped: the third-party data " + path + " is absent");
            throw new AssumptionViolatedException(path + " is absent");
        }
        return path;
    }

    /** A third-party program under {@code $PEERS}. Without it the test is skipped, in CI too. */
    public static Path peer(String file) {
        String peers = System.getenv("PEERS");
        if (peers == null || !Files.exists(Path.of(peers, file))) {
            throw new AssumptionViolatedException("$PEERS/" + file + " is absent");
        }
        return Path.of(peers, file);
    }

    /** Skips the test unless the condition holds; in CI, fails it. */
    public static void inCi(boolean condition, String otherwise) {
        if (condition) {
            return;
        }
        if (Boolean.parseBoolean(System.getenv("CI"))) {
            throw new AssertionError(otherwise);
        }
        throw new AssumptionViolatedException(otherwise);
    }
}
