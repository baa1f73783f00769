package org.skybridge.itest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.testkit.Needs;

/** What {@code mvn package} has built. */
public final class Distribution {
    private Distribution() {}

    /** {@code -Dskybridge.home} names another, such as an earlier release. */
    public static Path home() {
        return Needs.root().resolve(System.getProperty("skybridge.home", "bndrun/target/skybridge"));
    }

    public static List<Path> bundles() {
        try (Stream<Path> jars = Files.list(home().resolve("bundles"))) {
            return jars.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The jar of a product bundle, by a name such as {@code transport.tcp}. */
    public static Path bundle(String name) {
        return bundles().stream()
                .filter(jar -> jar.getFileName().toString().matches(Pattern.quote(name) + "-\\d.*"))
                .findFirst()
                .orElseThrow(() -> new AssertionError("the distribution has no bundle " + name));
    }
}
