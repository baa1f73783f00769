package org.skybridge.api.plan;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.RefusedException;

public class TopicPatternTest {
    private static List<String> matching(String pattern, String... names) {
        return Arrays.stream(names).filter(TopicPattern.parse(pattern)::matches).toList();
    }

    private static String rename(String from, String to, String name) {
        return TopicPattern.parse(from).rename(name, TopicPattern.parse(to));
    }

    @Test
    public void aStarStaysWithinASegment() {
        assertEquals(List.of("/a/b_c", "/a/b_"), matching("/a/b_*", "/a/b_c", "/a/b_", "/a/b_c/d", "/a/c"));
    }

    @Test
    public void twoStarsAreAnyNumberOfWholeSegments() {
        assertEquals(List.of("/a/z", "/a/b/c/z"), matching("/a/**/z", "/a/z", "/a/b/c/z", "/ab/z", "/a/bz"));
        assertEquals(List.of("z", "/z", "a/b/z"), matching("**/z", "z", "/z", "a/b/z", "az"));
        assertEquals(List.of("/a"), matching("/**", "/a", "a"));
        assertEquals(List.of("/a", "a"), matching("**", "/a", "a"));
    }

    @Test
    public void aVersionIsOptionalAndNumeric() {
        assertEquals(List.of("/a", "/a_v12"), matching("/a{_vN}", "/a", "/a_v12", "/a_v", "/a_velocity", "/a1"));
    }

    @Test
    public void otherCharactersAreLiteral() {
        assertEquals(List.of("a.\\E(b"), matching("a.\\E(*", "a.\\E(b", "ax\\E(b"));
    }

    @Test
    public void renamingKeepsWhatTheWildcardsMatched() {
        assertEquals("/uav/a/b/out/x_v1", rename("/**/fmu/*{_vN}", "/uav/**/out/*{_vN}", "/a/b/fmu/x_v1"));
        assertEquals("/b", rename("/a", "/b", "/a"));
        assertNull(rename("/a/*", "/b/*", "/c/d"));
        assertFalse(TopicPattern.parse("/a/*").hasWildcardsOf(TopicPattern.parse("/a/**")));
    }

    @Test
    public void refusesWhatWouldNotMatchAsWritten() {
        for (String bad :
                List.of("", "/", "/a/", "/a//b", "/a**", "/***", "**/**", "/*/*/*/*/*", "/a{_vN}/b", "a".repeat(256))) {
            assertThrows(bad, RefusedException.class, () -> TopicPattern.parse(bad));
        }
    }

    @Test
    public void agreesWithMatchingSegmentBySegment() {
        long seed = new Random().nextLong();
        Random random = new Random(seed);
        List<String> segments = List.of("a", "b", "ab", "*", "a*", "**");
        for (int i = 0; i < 20_000; i++) {
            List<String> parts = random.ints(1 + random.nextInt(4), 0, segments.size())
                    .mapToObj(segments::get)
                    .toList();
            List<String> names = random.ints(1 + random.nextInt(4), 0, 3)
                    .mapToObj(segments::get)
                    .toList();
            String root = random.nextBoolean() ? "/" : "";
            String text = root + String.join("/", parts);
            if (text.contains("**/**")) {
                continue;
            }
            String name = root + String.join("/", names);
            TopicPattern pattern = TopicPattern.parse(text);
            boolean expected = matches(parts, names);
            assertEquals("seed " + seed + ": " + text + " on " + name, expected, pattern.matches(name));
            assertEquals("seed " + seed, expected ? name : null, pattern.rename(name, pattern));
        }
    }

    private static boolean matches(List<String> parts, List<String> names) {
        if (parts.isEmpty()) {
            return names.isEmpty();
        }
        List<String> rest = parts.subList(1, parts.size());
        if (parts.get(0).equals("**")) {
            return matches(rest, names) || (!names.isEmpty() && matches(parts, names.subList(1, names.size())));
        }
        return !names.isEmpty()
                && names.get(0).matches(parts.get(0).replace("*", ".*"))
                && matches(rest, names.subList(1, names.size()));
    }
}
