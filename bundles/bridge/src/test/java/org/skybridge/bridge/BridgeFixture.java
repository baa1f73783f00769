package org.skybridge.bridge;

import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.bridge.compile.Compilation;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;

/** A folder in which to write gateway files and compile them. */
final class BridgeFixture extends TemporaryFolder {
    static final String LINKS = """
            links:
              fc: { protocol: xrce-agent, at: "udp-listen://127.0.0.1:8888" }
              ros: { protocol: dds }
              up: { protocol: xrce-client, at: "udp://127.0.0.1:9999" }
            """;

    final FakeLinks links = new FakeLinks();
    final Map<String, String> environment = new HashMap<>();
    final Map<String, Integer> versions = new HashMap<>();

    Path path(String name) {
        return getRoot().toPath().resolve(name);
    }

    Path write(String name, String text) {
        try {
            Files.createDirectories(path(name).getParent());
            return Files.writeString(path(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Plan compile(Path file) {
        Compilation compilation = new Compilation(links, environment, new FileSnapshot());
        return compilation
                .gateway(compilation.open(new ConfigSource.File(file)))
                .plan(type -> Optional.ofNullable(versions.get(type)));
    }

    Plan compile(String yaml) {
        return compile(write("gateway.yaml", yaml));
    }

    /** Compiles routes between {@link #LINKS}. The first is on line 6. */
    List<Rule> rules(String... routes) {
        return compile(withRoutes(routes)).rules();
    }

    static String withRoutes(String... routes) {
        return LINKS + "routes:\n"
                + Arrays.stream(routes).map(route -> "  - " + route + "\n").collect(Collectors.joining());
    }

    /** The refusal, without the folder's path. */
    String errors(String yaml) {
        return assertThrows(RefusedException.class, () -> compile(yaml))
                .getMessage()
                .replace(getRoot() + "/", "");
    }

    static List<String> brief(List<Rule> rules) {
        return rules.stream()
                .map(r -> r.kind() + " " + r.from() + ">" + r.to() + " " + r.topic()
                        + (r.as().equals(r.topic()) ? "" : " as " + r.as()))
                .toList();
    }

    static void assertContains(String text, String part) {
        assertTrue("'" + part + "' is not in: " + text, text.contains(part));
    }
}
