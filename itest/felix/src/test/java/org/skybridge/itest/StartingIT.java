package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Loopback;

/** Which bundles a launch loads, and from where. */
public class StartingIT {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    @Test
    public void aGatewayLoadsNoClassOfAFeatureThatItDoesNotUseUntilTheShellIsAsked() throws IOException {
        Path loaded = folder.getRoot().toPath().resolve("loaded");
        Map<String, String> environment = Map.of("JAVA_OPTS", "-Xlog:class+load:file=" + loaded);
        try (Gateway gateway = Gateway.start(
                folder.getRoot().toPath(), environment, "udp4", "-p", "" + Loopback.freeUdpPort(), "-m", "ced")) {
            String classes = Files.readString(loaded);
            for (String unused :
                    List.of("dds", "mavlink", "translate", "web", "record", "shell", "metrics", "transport.tls")) {
                assertEquals(unused, -1, classes.indexOf(" org.skybridge." + unused + "."));
            }
            assertTrue(classes.contains(" org.skybridge.transport.udp."));
            assertTrue(gateway.shell("sky:links").contains("xrce-agent"));
        }
    }

    /** A class on the class path cannot see a bundle's own loader, whatever the framework has wired. */
    @Test
    public void theClassPathHasAllThatItsBundlesImport() throws IOException {
        Path lib = Distribution.home().resolve("lib");
        Set<String> missing = new TreeSet<>();
        List<String> present = new ArrayList<>();
        // An optional import that no bundle exports is never wired.
        Set<String> exported = new TreeSet<>();
        for (Path bundle : Distribution.bundles()) {
            clauses(bundle, "Export-Package").forEach(clause -> exported.add(packageOf(clause)));
        }
        for (String entry : header(lib.resolve("launcher.jar"), "Class-Path").split(" +", -1)) {
            try (JarFile jar = new JarFile(lib.resolve(entry).toFile())) {
                jar.stream()
                        .forEach(file -> present.add(
                                file.getName().replaceFirst("/[^/]*$", "").replace('/', '.')));
            }
            if (entry.startsWith("../bundles/")) {
                clauses(lib.resolve(entry), "Import-Package")
                        .filter(clause ->
                                !clause.contains("resolution:=optional") || exported.contains(packageOf(clause)))
                        .forEach(clause -> missing.add(packageOf(clause)));
            }
        }
        present.forEach(missing::remove);
        missing.remove("");
        ModuleLayer.boot().modules().forEach(module -> missing.removeAll(module.getPackages()));
        assertEquals(Set.of(), missing);
    }

    private static Stream<String> clauses(Path jar, String name) throws IOException {
        return Stream.of(header(jar, name).replaceAll("\"[^\"]*\"", "").split(",", -1));
    }

    private static String packageOf(String clause) {
        return clause.replaceFirst(";.*", "").strip();
    }

    private static String header(Path file, String name) throws IOException {
        try (JarFile jar = new JarFile(file.toFile())) {
            return (String)
                    jar.getManifest().getMainAttributes().getOrDefault(new java.util.jar.Attributes.Name(name), "");
        }
    }
}
