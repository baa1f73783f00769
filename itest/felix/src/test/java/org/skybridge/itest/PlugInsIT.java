package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Needs;

/** What the distribution offers to someone who writes a bundle outside this project. */
public class PlugInsIT {
    private static final String API = "org.skybridge.api.";
    private static final Path SDK = Distribution.home().resolve("sdk");

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    @Test
    public void thePomAndTheClassOfTheManualBuildAndRun() throws IOException {
        Path folder = scratch.getRoot().toPath();
        String page = Files.readString(Distribution.home().resolve("docs/writing-a-bundle.md"));
        Files.writeString(folder.resolve("pom.xml"), firstBlock(page, "xml"));
        Files.writeString(
                Files.createDirectories(folder.resolve("src/main/java/com/example"))
                        .resolve("Doubler.java"),
                firstBlock(page, "java"));
        // The page pins the plug-in versions that build this project, so they are in the local repository.
        List<String> maven = List.of(
                System.getProperty("maven.home") + "/bin/mvn",
                "--batch-mode",
                "--offline",
                "-Dmaven.repo.local=" + System.getProperty("skybridge.repository"),
                "-Dskybridge.home=" + Distribution.home(),
                "package");
        Launched.Result built = new Launched(folder, Map.of("MAVEN_OPTS", "-XX:TieredStopAtLevel=1"), maven).await();
        assertEquals(built.out() + built.err(), 0, built.status());

        try (Gateway gateway = Gateway.run(folder, firstBlock(page, "yaml"))) {
            gateway.deploy(folder.resolve("target/doubler-1.0.0.jar"));
            gateway.launched().awaitOutput("installed com.example.doubler");
            try (Launched echo = gateway.startShell("sky:echo /doubled -n 1")) {
                Await.until(
                        "the echo to subscribe",
                        () -> gateway.shell("sky:topics --json /doubled").contains("sky:echo"));
                gateway.shell("sky:pub /number {data: 21} --type std_msgs/msg/Float32");
                String out = echo.await().out();
                assertTrue(out, out.contains("data: 42.0"));
            }
        }
    }

    @Test
    public void theApiComesWithItsDocumentationAndWithoutTheProductsHelpers() throws IOException {
        try (JarFile classes = new JarFile(SDK.resolve("api.jar").toFile());
                JarFile sources = new JarFile(SDK.resolve("api-sources.jar").toFile())) {
            assertFalse(classes.stream().anyMatch(entry -> entry.getName().contains("/internal/")));
            assertTrue(sources.stream().anyMatch(entry -> entry.getName().endsWith("/Transport.java")));
        }
        try (JarFile pages = new JarFile(SDK.resolve("api-javadoc.jar").toFile())) {
            assertTrue(pages.stream().anyMatch(entry -> entry.getName().endsWith("wire/Transport.html")));
        }
    }

    /** A jar that was built earlier needs each member that it calls, no new method to implement, and the same major version. */
    @Test
    public void plugInsThatWereBuiltEarlierStillLink() throws Exception {
        List<String> promised =
                Files.readAllLines(Needs.root().resolve("itest/felix/src/test/resources/plug-in-api.txt")).stream()
                        .filter(line -> !line.startsWith("#"))
                        .toList();
        Path jar = SDK.resolve("api.jar");
        try (URLClassLoader loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, null);
                JarFile bundle = new JarFile(Distribution.bundle("api").toFile())) {
            String exports = bundle.getManifest()
                    .getMainAttributes()
                    .getValue("Export-Package")
                    .replaceAll(";uses:=\"[^\"]*\"", "");
            Set<String> missing = new TreeSet<>(promised);
            for (String name : promised.stream()
                    .map(line -> line.substring(0, line.indexOf(' ')))
                    .distinct()
                    .toList()) {
                Class<?> type = loader.loadClass(API + name);
                assertTrue(name, Modifier.isPublic(type.getModifiers()));
                assertTrue(name + " in " + exports, exports.contains(type.getPackageName() + ";version=\"1."));
                missing.remove(name + (type.isInterface() ? " interface" : " class"));
                Stream.of(type.getFields(), type.getConstructors(), type.getMethods())
                        .flatMap(Stream::of)
                        .forEach(member -> missing.remove(name + " " + signature((Member) member)));
            }
            assertEquals(Set.of(), missing);
            assertEquals(
                    Set.of("schemes", "medium", "check", "open"),
                    Stream.of(loader.loadClass(API + "wire.Transport").getMethods())
                            .filter(method -> Modifier.isAbstract(method.getModifiers()))
                            .map(Method::getName)
                            .collect(Collectors.toSet()));
        }
    }

    /** Only what linking depends on: the name, the erased types, and whether it is static. */
    private static String signature(Member member) {
        return member.toString()
                .replace(member.getDeclaringClass().getName() + "." + member.getName(), member.getName())
                .replaceAll("\\b(public|final|abstract|default|synchronized|transient) | throws .*", "")
                .replace(API, "")
                .replace("java.lang.", "");
    }

    private static String firstBlock(String page, String language) {
        Matcher block = Pattern.compile("(?s)```" + language + "\n(.*?)```").matcher(page);
        assertTrue(language, block.find());
        return block.group(1);
    }
}
