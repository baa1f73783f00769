package org.skybridge.zenoh.codec;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.Test;
import org.skybridge.testkit.Needs;

public class KeyExprTest {
    @Test
    public void agreesWithEveryReferenceVector() throws IOException {
        List<String> rows = Files.readAllLines(Needs.shared("vectors/zenoh-keyexpr.tsv")).stream()
                .filter(line -> !line.startsWith("#") && !line.startsWith("op\t"))
                .toList();
        assertEquals(175, rows.size());
        for (String row : rows) {
            String[] field = row.split("\t", -1);
            KeyExpr a = KeyExpr.parse(field[1]);
            Object result = switch (field[0]) {
                case "intersects" -> a.intersects(KeyExpr.of(field[2]));
                case "includes" -> a.includes(KeyExpr.of(field[2]));
                case "canonize" -> a == null ? "!error" : a;
                default -> a != null && a.text().equals(field[1]);
            };
            assertEquals(row, field[3], result.toString());
        }
    }

    @Test
    public void relatesPatternsAsTheKeysThatMatchThemDo() {
        List<KeyExpr> keys = new ArrayList<>();
        spell("", 4, keys);
        List<String> chunks = List.of("a", "ab", "@v", "*", "**", "a$*", "$*b");
        for (int seed = 0; seed < 400; seed++) {
            Random random = new Random(seed);
            Supplier<KeyExpr> pattern = () -> KeyExpr.of(random.ints(1 + random.nextInt(3), 0, chunks.size())
                    .mapToObj(chunks::get)
                    .collect(Collectors.joining("/")));
            KeyExpr a = pattern.get();
            KeyExpr b = pattern.get();
            String what = "seed " + seed + ": " + a + " and " + b;
            assertEquals(what, keys.stream().anyMatch(key -> matches(a, key) && matches(b, key)), a.intersects(b));
            assertEquals(what, a.intersects(b), b.intersects(a));
            assertTrue(what, !a.includes(b) || keys.stream().allMatch(key -> matches(a, key) || !matches(b, key)));
        }
    }

    @Test(timeout = 60_000)
    public void matchesAHostilePatternWithoutBacktracking() {
        assertFalse(KeyExpr.of("**/a/".repeat(300) + "b").intersects(KeyExpr.of("a/".repeat(900) + "c")));
    }

    private static void spell(String prefix, int depth, List<KeyExpr> keys) {
        for (String chunk : List.of("a", "ab", "b", "@v")) {
            keys.add(KeyExpr.of(prefix + chunk));
            if (depth > 1) {
                spell(prefix + chunk + "/", depth - 1, keys);
            }
        }
    }

    private static boolean matches(KeyExpr pattern, KeyExpr key) {
        String regex = ("/" + pattern)
                .replace("$*", "T")
                .replace("/**", "M")
                .replace("/*", "/T")
                .replace("T", "[ab]*")
                .replace("M", "(/[ab]+)*");
        return ("/" + key).matches(regex);
    }
}
