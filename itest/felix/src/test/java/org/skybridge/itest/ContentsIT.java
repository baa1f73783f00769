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
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Needs;

/** What the distribution says of itself: help, version, completion and notices. */
public class ContentsIT {
    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    @Test
    public void theVersionIsTheProjects() {
        assertEquals("skybridge " + System.getProperty("skybridge.version") + "\n", print("--version"));
    }

    @Test
    public void eachCommandHasHelpAndCompletesTheOptionsInIt() throws IOException {
        Files.writeString(scratch.getRoot().toPath().resolve("script"), print("completion"));
        Set<String> commands = find("(?m)^  ([a-z][\\w|-]+)", print("--help")).stream()
                .flatMap(names -> Stream.of(names.split("\\|")))
                .collect(Collectors.toCollection(TreeSet::new));
        assertEquals(commands, find("(?m)^(\\w[\\w-]*)$", complete("''")));
        for (String command : commands) {
            Set<String> options = find("(?<!After )(--[a-z_-]+)", print(command, "--help") + " --help");
            assertEquals(command, options, find("(--\\S+)", complete(command + " --")));
        }
    }

    @Test
    public void theNoticesNameEveryJarOfAnotherProject() throws IOException {
        String notices = Files.readString(Distribution.home().resolve("THIRD-PARTY.md"));
        List<Path> jars = new ArrayList<>(Distribution.bundles());
        try (Stream<Path> libraries = Files.list(Distribution.home().resolve("lib"))) {
            libraries.filter(file -> file.toString().endsWith(".jar")).forEach(jars::add);
        }
        for (Path jar : jars) {
            String name = jar.getFileName().toString().replaceFirst("(-\\d.*)?\\.jar$", "");
            boolean own = name.equals("launcher") || Files.exists(Needs.root().resolve("bundles/" + name));
            assertTrue(name, own || notices.contains("`" + name + "`"));
        }
    }

    private String complete(String words) {
        String script = "source ./script; COMP_WORDS=(skybridge " + words + "); COMP_LINE=${COMP_WORDS[*]};"
                + " COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_skybridge; printf '%s\\n' \"${COMPREPLY[@]}\"";
        return new Launched(scratch.getRoot().toPath(), Map.of(), List.of("bash", "-c", script))
                .await()
                .out();
    }

    private String print(String... args) {
        Launched.Result result =
                Launched.skybridge(scratch.getRoot().toPath(), Map.of(), args).await();
        assertEquals(List.of(args) + result.err(), 0, result.status());
        return result.out();
    }

    private static Set<String> find(String pattern, String text) {
        return Pattern.compile(pattern)
                .matcher(text)
                .results()
                .map(found -> found.group(1))
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
