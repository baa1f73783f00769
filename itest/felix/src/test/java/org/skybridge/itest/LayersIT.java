package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.Test;
import org.skybridge.testkit.Needs;

/** The packages of the built jars form layers. */
public class LayersIT {
    private static final Pattern DEPENDENCY = Pattern.compile("(?m)^\\s+(org\\.skybridge\\S*)\\s+-> (\\S+)");

    /** Each of the project's packages, with those of the project's packages that its byte code uses. */
    private static Map<String, Set<String>> dependencies() {
        Map<String, Set<String>> uses = new TreeMap<>();
        Stream.concat(
                        Distribution.bundles().stream(),
                        Stream.of(Distribution.home().resolve("lib/launcher.jar")))
                .filter(jar -> jar.endsWith("launcher.jar")
                        || jar.toString().contains(System.getProperty("skybridge.version")))
                .forEach(jar -> DEPENDENCY.matcher(jdeps(jar)).results().forEach(found -> {
                    Set<String> used = uses.computeIfAbsent(found.group(1), unused -> new TreeSet<>());
                    if (found.group(2).startsWith("org.skybridge")) {
                        used.add(found.group(2));
                    }
                }));
        return uses;
    }

    private static String jdeps(Path jar) {
        StringWriter text = new StringWriter();
        PrintWriter out = new PrintWriter(text);
        int status = ToolProvider.findFirst("jdeps").orElseThrow().run(out, out, "-verbose:package", jar.toString());
        assertEquals(text.toString(), 0, status);
        return text.toString();
    }

    /** Takes out packages that use no other, or that no other uses, until only those on cycles are left. */
    private static Map<String, Set<String>> cyclesIn(Map<String, Set<String>> uses) {
        Map<String, Set<String>> left = new TreeMap<>(uses);
        for (int before = -1; before != left.size(); ) {
            before = left.size();
            left.keySet().retainAll(left.values().stream().flatMap(Set::stream).toList());
            Set<String> names = Set.copyOf(left.keySet());
            left.values().removeIf(used -> Collections.disjoint(used, names));
        }
        return left;
    }

    @Test
    public void noPackageDependsOnItselfThroughOthers() {
        Map<String, Set<String>> uses = dependencies();
        assertTrue(uses.get("org.skybridge.router.topics").contains("org.skybridge.router.forwarding"));
        assertEquals(Map.of(), cyclesIn(uses));
    }

    @Test
    public void aCycleIsFound() {
        Map<String, Set<String>> uses =
                Map.of("top", Set.of("a"), "a", Set.of("b"), "b", Set.of("a", "base"), "base", Set.of());
        assertEquals(Set.of("a", "b"), cyclesIn(uses).keySet());
    }

    @Test
    public void eachPackageSaysWhatItOwns() throws IOException {
        List<Path> modules = new ArrayList<>(List.of(Needs.root().resolve("bndrun")));
        try (Stream<Path> bundles = Files.list(Needs.root().resolve("bundles"))) {
            bundles.forEach(modules::add);
        }
        for (String name : dependencies().keySet()) {
            String file = "src/main/java/" + name.replace('.', '/') + "/package-info.java";
            assertTrue(name, modules.stream().anyMatch(module -> Files.exists(module.resolve(file))));
        }
    }
}
