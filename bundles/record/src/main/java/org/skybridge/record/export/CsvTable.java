package org.skybridge.record.export;

import java.io.IOException;
import java.io.Writer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Json;
import org.skybridge.internal.text.Words;
import org.skybridge.record.bag.Channel;
import org.skybridge.record.bag.Message;

/**
 * Writes the samples of some topics as one CSV table, a row for each. A field of a nested message and an item of a fixed
 * array has a column of its own, such as {@code pose.position.x} or {@code q[0]}. A sequence is one cell of JSON, since
 * the columns must be known ahead.
 */
final class CsvTable implements Export.Output {
    /** A longer array, such as an image's, is one cell. */
    private static final int MAX_ITEMS = 256;

    private static final int MAX_COLUMNS = 100_000;

    /** Where a spreadsheet would take what follows for a formula. Some split a line at its semicolons, whatever its quotes. */
    private static final Pattern FORMULA = Pattern.compile("(^|;)(?=[ \"]*[=+\\-@\uFF1D\uFF0B\uFF0D\uFF20])");

    /** Puts a value into its columns of the row. */
    private interface Placer {
        void place(Object value);
    }

    private final Writer out;
    private final Map<String, Integer> columns = new LinkedHashMap<>();
    private final Map<Channel, Placer> placers = new HashMap<>();
    private final boolean withSource;
    private final Object[] row;

    /** The columns that the row has values in. Where topics share a table, that is few of them. */
    private final BitSet filled = new BitSet();

    private final char[] commas;
    private final StringBuilder line = new StringBuilder();

    /** With several topics, each column's name starts with its topic's. */
    CsvTable(Writer out, Map<Channel, Decoder> channels) throws IOException {
        this.out = out;
        long topics = channels.keySet().stream().map(Channel::topic).distinct().count();
        withSource = channels.keySet().stream()
                        .map(channel -> List.of(channel.topic(), channel.source()))
                        .distinct()
                        .count()
                > topics;
        channels.forEach((channel, decoder) ->
                placers.put(channel, fields(decoder.shape(), topics > 1 ? channel.topic() + "/" : "")));
        row = new Object[columns.size()];
        commas = ",".repeat(row.length).toCharArray();
        line.append(withSource ? "log_time,log_source" : "log_time");
        columns.keySet().forEach(name -> appendText(line.append(','), name));
        // An export to a folder has a table for each of thousands of topics.
        columns.clear();
        out.append(line.append('\n'));
    }

    @Override
    public void write(Message message, Map<String, Object> value) throws IOException {
        Objects.requireNonNull(placers.get(message.channel())).place(value);
        String fraction = Long.toString(1_000_000_000 + message.logNs() % 1_000_000_000);
        line.setLength(0);
        line.append(message.logNs() / 1_000_000_000).append('.').append(fraction, 1, fraction.length());
        if (withSource) {
            appendText(line.append(','), message.channel().source());
        }
        int done = 0;
        for (int column = filled.nextSetBit(0); column >= 0; column = filled.nextSetBit(done)) {
            appendCell(line.append(commas, 0, column + 1 - done), row[column]);
            row[column] = "";
            done = column + 1;
        }
        filled.clear();
        out.append(line.append(commas, 0, row.length - done).append('\n'));
    }

    private static void appendCell(StringBuilder line, Object cell) {
        if (cell instanceof Number) {
            line.append(cell);
        } else if (cell instanceof Boolean flag) {
            line.append(flag ? '1' : '0');
        } else {
            appendText(line, cell instanceof String text ? text : Json.of(cell));
        }
    }

    private Placer fields(Map<?, ?> shape, String prefix) {
        Map<Object, Placer> byName = new HashMap<>();
        shape.forEach((name, inner) -> byName.put(name, placer(inner, prefix + name)));
        return value -> ((Map<?, ?>) value)
                .forEach((name, inner) ->
                        Objects.requireNonNull(byName.get(name)).place(inner));
    }

    private Placer placer(Object shape, String name) {
        if (shape instanceof Map<?, ?> inner) {
            return fields(inner, name + ".");
        }
        if (shape instanceof List<?> items && !items.isEmpty() && items.size() <= MAX_ITEMS) {
            Placer[] each = new Placer[items.size()];
            Arrays.setAll(each, i -> placer(items.get(i), name + "[" + i + "]"));
            return value -> {
                for (int i = 0; i < each.length; i++) {
                    each[i].place(((List<?>) value).get(i));
                }
            };
        }
        int column = columns.computeIfAbsent(name, unused -> columns.size());
        if (column >= MAX_COLUMNS) {
            throw new RefusedException(
                    "the table would have more than " + MAX_COLUMNS + " columns; choose fewer --topics, or JSON lines");
        }
        return value -> {
            row[column] = value;
            filled.set(column);
        };
    }

    /** Control characters are escaped, so a row is one line. An apostrophe keeps text from becoming a formula. */
    private static void appendText(StringBuilder line, String text) {
        String safe = FORMULA.matcher(Words.printable(text)).replaceAll("$1'");
        boolean quoted = safe.contains(",") || safe.contains("\"") || safe.contains(";");
        line.append(quoted ? '"' + safe.replace("\"", "\"\"") + '"' : safe);
    }
}
