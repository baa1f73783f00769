package org.skybridge.internal.text;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;

/** Wording that messages to the operator share. */
public final class Words {
    private static final int LONGEST_COMPARED = 256;

    private Words() {}

    /** For example {@code unknown key 'form'; did you mean 'from'?}. With no near word, it lists the valid ones. */
    public static String unknown(String kind, String word, Collection<String> valid) {
        String head = "unknown " + kind + " '" + printable(word) + "'";
        if (valid.isEmpty()) {
            return head;
        }
        String typed =
                word.substring(0, Math.min(word.length(), LONGEST_COMPARED)).toLowerCase(Locale.ROOT);
        Comparator<String> nearness = Comparator.comparingInt(v -> remoteness(typed, v.toLowerCase(Locale.ROOT)));
        String nearest = Collections.min(new TreeSet<>(valid), nearness);
        boolean near = remoteness(typed, nearest.toLowerCase(Locale.ROOT)) <= Math.max(1, nearest.length() / 2);
        return near || valid.size() > 16
                ? head + "; did you mean '" + printable(nearest) + "'?"
                : head + "; expected one of " + printable(String.join(", ", new TreeSet<>(valid)));
    }

    /** Whether one letter that is wrong, missing, extra or swapped with its neighbour makes the difference. */
    public static boolean isOneSlipApart(String a, String b) {
        return Math.abs(a.length() - b.length()) <= 1 && edits(a, b) == 1;
    }

    /** For example {@code 1 link} and {@code 2 links}. */
    public static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }

    /** For example {@code a, b and 3 more}. */
    public static String some(List<String> names, int shown) {
        return String.join(", ", names.subList(0, Math.min(names.size(), shown)))
                + (names.size() > shown ? " and " + (names.size() - shown) + " more" : "");
    }

    /** Escapes what could forge a log line or steer a terminal, and what only looks like a space. */
    public static String printable(String text) {
        StringBuilder out = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    out.append(String.format("\\u%04x", c));
                case Character.SPACE_SEPARATOR -> out.append(c == ' ' ? " " : String.format("\\u%04x", c));
                default -> out.appendCodePoint(c);
            }
        });
        return out.toString();
    }

    /** The start of a word is at most two edits from it. */
    private static int remoteness(String typed, String valid) {
        int edits = edits(typed, valid);
        return typed.length() >= 3 && valid.startsWith(typed) ? Math.min(edits, 2) : edits;
    }

    /** Swapping two neighbours, the commonest slip, counts as one edit. */
    private static int edits(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        Arrays.setAll(cost[0], j -> j);
        for (int i = 1; i <= a.length(); i++) {
            cost[i][0] = i;
            for (int j = 1; j <= b.length(); j++) {
                int replaced = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replaced, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
