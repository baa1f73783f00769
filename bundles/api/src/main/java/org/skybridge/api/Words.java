package org.skybridge.api;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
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
        Comparator<String> nearness = Comparator.comparingInt(v -> distance(typed, v.toLowerCase(Locale.ROOT)));
        String nearest = Collections.min(new TreeSet<>(valid), nearness);
        boolean near = distance(typed, nearest.toLowerCase(Locale.ROOT)) <= Math.max(2, nearest.length() / 2);
        return near || valid.size() > 16
                ? head + "; did you mean '" + printable(nearest) + "'?"
                : head + "; expected one of " + printable(String.join(", ", new TreeSet<>(valid)));
    }

    /** Escapes what could forge a log line or steer a terminal. */
    public static String printable(String text) {
        StringBuilder out = new StringBuilder(text.length());
        text.codePoints().forEach(c -> {
            switch (Character.getType(c)) {
                case Character.CONTROL, Character.FORMAT, Character.LINE_SEPARATOR, Character.PARAGRAPH_SEPARATOR ->
                    out.append(String.format("\\u%04x", c));
                default -> out.appendCodePoint(c);
            }
        });
        return out.toString();
    }

    private static int distance(String a, String b) {
        int[] row = new int[b.length() + 1];
        Arrays.setAll(row, j -> j);
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 0; j < b.length(); j++) {
                int replaced = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
                diagonal = row[j + 1];
                row[j + 1] = Math.min(replaced, Math.min(row[j], diagonal) + 1);
            }
        }
        return row[b.length()];
    }
}
