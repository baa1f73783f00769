package org.skybridge.record.bag;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.skybridge.record.mcap.Compression;
import org.skybridge.record.mcap.FileWindow;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.QosProfiles;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** A {@code .db3} file of {@code ros2 bag}. Foxy added the QoS to its tables, and Iron the definitions. */
final class SqliteFile extends BagFile {
    /** The bytes {@code SQLite f}. */
    static final long MAGIC = 0x6620_6574_694C_5153L;

    private static final int PAGE_BYTES_AT = 16;
    private static final int PAGES_AT = 28;
    private static final int HEADER_BYTES = 100;

    /** Takes the row on which the result stands. */
    private interface RowReader {
        void take(ResultSet row) throws SQLException, IOException, InterruptedException;
    }

    private final Map<Long, Channel> byId = new LinkedHashMap<>();

    /** One that is {@code cutShort} comes from {@link #copyWholePages}. */
    SqliteFile(Path path, UnaryOperator<Channel> shared, boolean cutShort) {
        super(path, shared);
        this.cutShort = cutShort;
    }

    /** Whether it is a database that lacks some of its pages, and has no log that may hold them. */
    static boolean lacksPages(Path path) throws IOException {
        try (FileWindow file = new FileWindow(path)) {
            return file.size() >= HEADER_BYTES
                    && file.read(0, Long.BYTES).getLong() == MAGIC
                    && Integer.reverseBytes(file.read(PAGES_AT, Integer.BYTES).getInt()) * pageBytes(file) > file.size()
                    && !hasLog(path);
        }
    }

    /** SQLite refuses a file that is shorter than its header says, and would read the rest of a last half page as zeros. */
    static void copyWholePages(Path cut, Path into) throws IOException {
        try (FileWindow file = new FileWindow(cut);
                FileChannel copy = FileChannel.open(into, StandardOpenOption.WRITE)) {
            long pages = file.size() / pageBytes(file);
            Files.copy(cut, java.nio.channels.Channels.newOutputStream(copy));
            copy.truncate(pages * pageBytes(file))
                    .write(ByteBuffer.allocate(Integer.BYTES).putInt(0, (int) pages), PAGES_AT);
        }
    }

    /** The header has it big-endian, and 1 for 65,536. */
    private static long pageBytes(FileWindow file) throws IOException {
        int bytes = file.read(PAGE_BYTES_AT, Short.BYTES)
                .order(ByteOrder.BIG_ENDIAN)
                .getChar();
        return bytes == 1 ? 1 << 16 : bytes;
    }

    private static boolean hasLog(Path path) {
        return Files.exists(path.resolveSibling(path.getFileName() + "-wal"));
    }

    @Override
    void survey() throws IOException, InterruptedException {
        format = "SQLite";
        try {
            readTopics();
            if (cutShort) {
                surveyByReading();
            } else {
                // Asked apart, each is one look into the index.
                query(
                        "SELECT (SELECT min(timestamp) FROM messages WHERE timestamp >= 0), (SELECT max(timestamp) FROM messages)",
                        row -> {
                            if (row.getObject(1) != null) {
                                cover(row.getLong(1), row.getLong(2));
                            }
                        });
            }
        } catch (SQLException e) {
            throw new IOException("it is no readable SQLite bag: " + e.getMessage(), e);
        }
        if (cutShort && channels.isEmpty()) {
            throw new IOException("it was cut short before its list of topics");
        }
    }

    private void readTopics() throws SQLException, IOException, InterruptedException {
        Set<String> columns = new HashSet<>();
        query(
                "SELECT name FROM pragma_table_info('topics') UNION SELECT name FROM pragma_table_info('message_definitions')",
                row -> columns.add(text(row, 1)));
        Map<String, List<String>> definitions = new HashMap<>();
        if (columns.contains("encoded_message_definition")) {
            query(
                    "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions",
                    row -> definitions.put(text(row, 1), List.of(text(row, 2), text(row, 3))));
        }
        String qos = columns.contains(QosProfiles.KEY) ? QosProfiles.KEY : "''";
        query("SELECT id, name, type, serialization_format, " + qos + " FROM topics ORDER BY id", row -> {
            List<String> schema = definitions.getOrDefault(text(row, 3), List.of("", ""));
            Channel channel = Channel.ofRos(
                    text(row, 2),
                    text(row, 3),
                    text(row, 4),
                    schema.get(0),
                    schema.get(1),
                    QosProfiles.parse(text(row, 5)));
            byId.put(row.getLong(1), shared.apply(channel));
        });
        channels.addAll(byId.values());
    }

    /** Counting takes a pass through the file, so it waits until it is asked for. */
    @Override
    Map<Channel, Long> counts() throws IOException, InterruptedException {
        if (counts.isEmpty()) {
            queryMessages("SELECT topic_id, count(*) FROM messages GROUP BY topic_id", damage, row -> {
                Channel channel = byId.get(row.getLong(1));
                if (channel != null) {
                    counts.merge(channel, row.getLong(2), Long::sum);
                }
            });
        }
        return counts;
    }

    /** A cut has taken part of the index of times, so such a file's messages come as they were written. */
    @Override
    void read(Request request) throws IOException, InterruptedException {
        String wanted = byId.entrySet().stream()
                .filter(topic -> request.channels().test(topic.getValue()))
                .map(topic -> topic.getKey().toString())
                .collect(Collectors.joining(","));
        String select = """
                SELECT topic_id, timestamp, CASE WHEN length(data) <= %s THEN data END FROM messages %s
                WHERE timestamp BETWEEN %s AND %s AND topic_id IN (%s) ORDER BY %s""".formatted(
                        Mcap.MAX_RECORD_BYTES,
                        cutShort ? "NOT INDEXED" : "",
                        request.fromNs(),
                        request.toNs(),
                        wanted,
                        cutShort ? "id" : "timestamp, id");
        queryMessages(select, request.damage(), row -> {
            Channel channel = byId.get(row.getLong(1));
            byte[] data = row.getBytes(3);
            if (channel == null || data == null) {
                request.damage().add(path, "a message has no data, or more than can be read");
            } else {
                ByteBuffer payload = ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN);
                request.sink().accept(new Message(channel, row.getLong(2), 0, payload));
            }
        });
    }

    private void queryMessages(String sql, Damage found, RowReader reader) throws IOException, InterruptedException {
        try {
            query(sql, reader);
        } catch (SQLException e) {
            found.add(path, e.getMessage());
        }
    }

    /** In a file that is cut short, the rows end at the first page that is missing. */
    private void query(String sql, RowReader reader) throws SQLException, IOException, InterruptedException {
        try (Connection database = connect();
                Statement query = database.createStatement();
                ResultSet row = query.executeQuery(sql)) {
            while (row.next()) {
                reader.take(row);
            }
        } catch (SQLException e) {
            if (!cutShort || e.getErrorCode() != SQLiteErrorCode.SQLITE_CORRUPT.code) {
                throw e;
            }
        }
    }

    /** It writes nothing beside the file, unless a recorder that was killed has left its last samples in a log there. */
    private Connection connect() throws SQLException {
        System.getProperties().putIfAbsent("org.sqlite.tmpdir", Compression.nativeFolder());
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(true);
        config.setOpenMode(SQLiteOpenMode.OPEN_URI);
        return config.createConnection("jdbc:sqlite:" + path.toUri() + (hasLog(path) ? "" : "?immutable=1"));
    }

    private static String text(ResultSet row, int column) throws SQLException {
        return Objects.requireNonNullElse(row.getString(column), "");
    }
}
