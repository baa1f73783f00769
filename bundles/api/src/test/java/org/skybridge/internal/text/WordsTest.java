package org.skybridge.internal.text;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.Test;

public class WordsTest {
    private static final List<String> KEYS =
            List.of("from", "to", "topic", "type", "as", "qos", "rate_limit", "deny", "depth");

    @Test
    public void suggestsTheNearestWordInAnyCase() {
        Map.of(
                        "form",
                        "from",
                        "TOPIC",
                        "topic",
                        "topics",
                        "topic",
                        "rate-limit",
                        "rate_limit",
                        "ot",
                        "to",
                        "tpye",
                        "type",
                        "rate",
                        "rate_limit")
                .forEach((typed, meant) -> assertEquals(
                        "unknown key '" + typed + "'; did you mean '" + meant + "'?",
                        Words.unknown("key", typed, KEYS)));
    }

    @Test
    public void listsAFewWordsWhenNoneIsNear() {
        assertEquals(
                "unknown link 'elephant'; expected one of fc, ros",
                Words.unknown("link", "elephant", Set.of("ros", "fc")));
        assertEquals(
                "unknown link 'up'; expected one of fc, local", Words.unknown("link", "up", Set.of("local", "fc")));
        assertEquals("unknown link 'a'", Words.unknown("link", "a", Set.of()));
    }

    @Test
    public void neverListsManyWords() {
        List<String> many = IntStream.range(0, 1000).mapToObj(i -> "/topic" + i).toList();
        assertTrue(Words.unknown("topic", "zzzzzzzzzzzz", many).length() < 80);
    }

    @Test
    public void escapesWhatCouldSteerATerminal() {
        assertEquals("a\\u000ab\\u001b[2J\\u202e\\u2028", Words.printable("a\nb\u001b[2J\u202e\u2028"));
        assertEquals("h\u00f6he \uD83D\uDE81", Words.printable("h\u00f6he \uD83D\uDE81"));
        assertEquals("unknown key 'a\\u000a'", Words.unknown("key", "a\n", Set.of()));
    }
}
