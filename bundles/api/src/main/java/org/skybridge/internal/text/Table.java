package org.skybridge.internal.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Aligned columns of text that is safe to print. A heading that starts with {@code >} aligns to the right. */
public final class Table {
    /** A longer cell pushes its own row out of line, and does not widen all the others. */
    private static final int WIDEST_COLUMN = 72;

    private final String[] headings;
    private final int[] widths;
    private final List<String[]> rows = new ArrayList<>();

    public Table(String... headings) {
        this.headings = headings.clone();
        this.widths = new int[headings.length];
        add(Arrays.stream(headings).map(heading -> heading.replace(">", "")).toArray());
    }

    public void add(Object... cells) {
        String[] row = new String[widths.length];
        for (int i = 0; i < row.length; i++) {
            String text = Words.printable(cells[i].toString());
            row[i] = text.isEmpty() ? "-" : text;
            widths[i] = Math.max(widths[i], Math.min(row[i].length(), WIDEST_COLUMN));
        }
        rows.add(row);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (String[] row : rows) {
            for (int i = 0; i < row.length; i++) {
                String padding = " ".repeat(Math.max(0, widths[i] - row[i].length()));
                boolean last = i == row.length - 1;
                text.append(headings[i].startsWith(">") ? padding + row[i] : last ? row[i] : row[i] + padding);
                text.append(last ? "\n" : "  ");
            }
        }
        return text.toString();
    }
}
