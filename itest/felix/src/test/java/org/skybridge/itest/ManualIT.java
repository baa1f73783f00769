package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Needs;

/** The gateway files that the manual tells a new user to copy, and the manual's links. */
public class ManualIT {
    private static final Pattern FILE = Pattern.compile("(?s)```yaml\n(.*?)```");
    private static final Pattern LINK = Pattern.compile("]\\(([^)#:]*)(?:#([^)]+))?\\)");

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    @Test
    public void eachFilePassesTheCheck() throws IOException {
        Path folder = scratch.getRoot().toPath();
        Files.writeString(folder.resolve("web.token"), "0123456789abcdef");
        String fleet = Files.readString(Distribution.home().resolve("docs/fleet.md"));
        Launched.must(folder, fleet.replaceFirst("(?s).*?```sh\n(.*?)```.*", "set -e\n$1"));
        for (String page : List.of("devices", "mavlink", "fleet", "web", "recording", "xrce")) {
            String text = Files.readString(Distribution.home().resolve("docs/" + page + ".md"));
            List<String> files =
                    FILE.matcher(text).results().map(block -> block.group(1)).toList();
            assertFalse(page, files.isEmpty());
            for (String yaml : files) {
                Files.writeString(folder.resolve("gateway.yaml"), yaml);
                Launched.Result result = Launched.skybridge(folder, Map.of(), "check", "gateway.yaml")
                        .await();
                assertEquals(yaml + result.err(), 0, result.status());
            }
        }
    }

    @Test
    public void eachLinkLeadsToAFileAndItsHeading() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Needs.root().resolve("README.md")));
        try (var files = Files.newDirectoryStream(Needs.root().resolve("docs"), "*.md")) {
            files.forEach(pages::add);
        }
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || (link.group(2) != null && !anchorsOf(target).contains(link.group(2)))) {
                    broken.add(page.getFileName() + link.group());
                }
            }
        }
        assertEquals(List.of(), broken);
    }

    @Test
    public void eachClassThatTheArchitectureNamesExists() throws IOException {
        Set<String> files;
        try (Stream<Path> bundles = Files.walk(Needs.root().resolve("bundles"));
                Stream<Path> launcher = Files.walk(Needs.root().resolve("bndrun/src"))) {
            files = Stream.concat(bundles, launcher)
                    .map(file -> file.getFileName().toString())
                    .collect(Collectors.toSet());
        }
        List<String> missing = Pattern.compile("(?<!JDK's )`([A-Z][a-z]\\w*)[`.]")
                .matcher(Files.readString(Needs.root().resolve("docs/architecture.md")))
                .results()
                .map(name -> name.group(1))
                .filter(name -> !files.contains(name + ".java"))
                .toList();
        assertEquals(List.of(), missing);
    }

    private static List<String> anchorsOf(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }
}
