package org.skybridge.shell;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.RefusedException;
import org.skybridge.shell.commands.SkyCommands;

/**
 * A command whose arguments are text, and the Gogo source that follows it. Gogo would read {@code ?}, {@code &},
 * braces and {@code $} as its own, and addresses and YAML values are full of them.
 *
 * @param words the command and its arguments; empty if the whole line is Gogo's
 */
record TypedLine(List<String> words, String rest) {
    /**
     * Splits a line that starts with a {@code sky:} command. Quotes at a word's start group it; a word that starts
     * with a brace or bracket runs to the matching one. A word that starts with {@code |}, {@code >} or {@code ;} hands
     * the rest to Gogo.
     */
    static TypedLine parse(String typed) {
        String text = typed.strip();
        if (!text.startsWith(SkyCommands.PREFIX)) {
            return new TypedLine(List.of(), text);
        }
        List<String> words = new ArrayList<>();
        int at = 0;
        while (at < text.length() && "|>;".indexOf(text.charAt(at)) < 0) {
            char first = text.charAt(at);
            int end;
            if (first == '"' || first == '\'') {
                end = endOfQuote(text, at);
                String inner = text.substring(at + 1, end - 1);
                words.add(first == '"' ? inner.replaceAll("\\\\([\"\\\\])", "$1") : inner);
            } else {
                end = first == '{' || first == '[' ? endOfBrackets(text, at) : endOfWord(text, at);
                words.add(text.substring(at, end));
            }
            at = end;
            while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
                at++;
            }
        }
        return new TypedLine(words, text.substring(at));
    }

    @Override
    public String toString() {
        return (String.join(" ", words) + " " + rest).strip();
    }

    private static int endOfWord(String text, int start) {
        int at = start;
        while (at < text.length() && !Character.isWhitespace(text.charAt(at)) && "|;".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        return at;
    }

    private static int endOfQuote(String text, int start) {
        char quote = text.charAt(start);
        int at = start + 1;
        while (at < text.length()) {
            if (text.charAt(at) == quote) {
                return at + 1;
            }
            at += quote == '"' && text.charAt(at) == '\\' ? 2 : 1;
        }
        throw unclosed(text, start);
    }

    private static int endOfBrackets(String text, int start) {
        int depth = 0;
        char previous = ' ';
        int at = start;
        while (at < text.length()) {
            char c = text.charAt(at);
            // As in YAML, a quote opens a string only where a value starts.
            boolean string = (c == '"' || c == '\'') && "{[:,'".indexOf(previous) >= 0;
            at = string ? endOfQuote(text, at) : at + 1;
            depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
            if (depth == 0) {
                return at;
            }
            previous = Character.isWhitespace(c) ? previous : c;
        }
        throw unclosed(text, start);
    }

    private static RefusedException unclosed(String text, int start) {
        return new RefusedException("the " + text.charAt(start) + " in column " + (start + 1) + " is not closed");
    }
}
