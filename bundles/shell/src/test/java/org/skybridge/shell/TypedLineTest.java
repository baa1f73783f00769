package org.skybridge.shell;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.Test;
import org.skybridge.api.RefusedException;

public class TypedLineTest {
    private static List<String> words(String line) {
        return TypedLine.parse(line).words();
    }

    @Test
    public void addressesAndValuesStayText() {
        assertEquals(
                List.of("sky:swap", "fc", "serial:/dev/a?baud=1&x=${y}"),
                words(" sky:swap  fc serial:/dev/a?baud=1&x=${y} "));
        assertEquals(
                List.of("sky:pub", "/a", "{data: \"} | \\\"\", b: [it's, 'x''}']}", "-n", "2"),
                words("sky:pub /a {data: \"} | \\\"\", b: [it's, 'x''}']} -n 2"));
        assertEquals(List.of("sky:pub", "a b", "say \"hi\"", ""), words("sky:pub 'a b' \"say \\\"hi\\\"\" ''"));
    }

    @Test
    public void aPipeHandsTheRestToGogo() {
        assertEquals(new TypedLine(List.of("sky:topics"), "| grep $x"), TypedLine.parse("sky:topics| grep $x"));
        assertEquals(new TypedLine(List.of(), "lb | grep a"), TypedLine.parse("lb | grep a"));
    }

    @Test
    public void anOpenBraceIsRefusedWithItsPlace() {
        assertEquals(
                "the { in column 12 is not closed",
                assertThrows(RefusedException.class, () -> words("sky:pub /a {a: [1]"))
                        .getMessage());
    }

    @Test
    public void anyTextSurvivesQuotingAndNoTextCrashes() {
        String marks = "a '\"\\{}[]|;>$&?:,";
        for (long seed = 0; seed < 2000; seed++) {
            String text = new Random(seed)
                    .ints(8, 0, marks.length())
                    .mapToObj(i -> marks.substring(i, i + 1))
                    .collect(Collectors.joining());
            String quoted = '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
            assertEquals("seed " + seed, List.of("sky:x", text), words("sky:x " + quoted));
            try {
                assertEquals("seed " + seed, "sky:x", words("sky:x " + text).get(0));
            } catch (RefusedException e) {
                assertTrue("seed " + seed, e.getMessage().endsWith("is not closed"));
            }
        }
    }
}
