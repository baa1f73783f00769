package org.skybridge.fuzz;

import static org.skybridge.fuzz.Target.require;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.zenoh.codec.KeyExpr;

/** Three key expressions, one a line, obey the laws of sets, and match a plain key as a simple recursion says. */
final class KeyTarget implements Target {
    /** The recursion takes exponential time. */
    private static final int LONGEST_COMPARED = 24;

    @Override
    public void accept(byte[] input) {
        List<KeyExpr> keys = Stream.of(new String(input, StandardCharsets.UTF_8).split("\n", 3))
                .map(KeyExpr::parse)
                .filter(Objects::nonNull)
                .toList();
        for (KeyExpr a : keys) {
            require(a.equals(KeyExpr.parse(a.text())), "the canonical form is not stable");
        }
        if (keys.size() < 3) {
            return;
        }
        KeyExpr a = keys.get(0);
        KeyExpr b = keys.get(1);
        KeyExpr c = keys.get(2);
        boolean meet = a.intersects(b);
        require(meet == b.intersects(a), "intersection depends on the order");
        require(
                !a.includes(b) || (meet && (!b.intersects(c) || a.intersects(c))),
                "a key includes one that it does not cover");
        if (!c.isWild()) {
            boolean matches = a.intersects(c);
            require(matches == a.includes(c), "a plain key is met and not included");
            require(meet || !matches || !b.intersects(c), "two keys share a plain one and do not intersect");
            if (Math.max(a.text().length(), c.text().length()) <= LONGEST_COMPARED) {
                require(matches == matches(chunks(a), chunks(c)), "a plain key is matched wrongly");
            }
        }
    }

    @Override
    public List<byte[]> seeds() {
        return Target.texts(
                "a/**\na/*/c\na/b/c",
                "**/x$*y/*\n$*b/**/c\nab/xy/c",
                "@ros2_lv/0/**\n**/@adv/*\n@ros2_lv/0/n",
                "a/**/**/*\n$*$*/é$*\na/é");
    }

    private static List<String> chunks(KeyExpr key) {
        return List.of(key.text().split("/", -1));
    }

    private static boolean matches(List<String> pattern, List<String> key) {
        if (pattern.isEmpty()) {
            return key.isEmpty();
        }
        boolean run = pattern.get(0).equals("**");
        List<String> rest = pattern.subList(1, pattern.size());
        return (run && matches(rest, key))
                || (!key.isEmpty()
                        && matches(pattern.get(0), key.get(0))
                        && matches(run ? pattern : rest, key.subList(1, key.size())));
    }

    private static boolean matches(String pattern, String chunk) {
        if (chunk.startsWith("@") || pattern.startsWith("@")) {
            return pattern.equals(chunk);
        }
        String regex =
                Stream.of(pattern.split("\\$?\\*+", -1)).map(Pattern::quote).collect(Collectors.joining(".*"));
        return Pattern.compile(regex, Pattern.DOTALL).matcher(chunk).matches();
    }
}
