package org.skybridge.record.bag;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.skybridge.record.mcap.Compression;
import org.skybridge.record.mcap.Mcap;
import org.skybridge.record.mcap.QosProfiles;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/** A {@code .db3} file of {@code ros2 bag}. Foxy added the QoS to its tables, and Iron the definitions. */
final class SqliteFile extends BagFile {
    private final Map<Long, Channel> byId = new LinkedHashMap<>();

    SqliteFile(Path path, UnaryOperator<Channel> shared) {
        super(path, shared);
    }

    @Override
    void survey() throws IOException {
        format = "SQLite";
        try (Connection database = connect();
                Statement query = database.createStatement()) {
            Map<String, String[]> definitions = new HashMap<>();
            if (hasColumn(query, "message_definitions", "encoded_message_definition")) {
                try (ResultSet row = query.executeQuery(
                        "SELECT topic_type, encoding, encoded_message_definition FROM message_definitions")) {
                    while (row.next()) {
                        definitions.put(text(row, 1), new String[] {text(row, 2), text(row, 3)});
                    }
                }
            }
            String qos = hasColumn(query, "topics", QosProfiles.KEY) ? QosProfiles.KEY : "''";
            try (ResultSet row = query.executeQuery(
                    "SELECT id, name, type, serialization_format, " + qos + " FROM topics ORDER BY id")) {
                while (row.next()) {
                    String[] schema = definitions.getOrDefault(text(row, 3), new String[] {"", ""});
                    byId.put(
                            row.getLong(1),
                            shared.apply(Channel.ofRos(
                                    text(row, 2),
                                    text(row, 3),
                                    text(row, 4),
                                    schema[0],
                                    schema[1],
                                    QosProfiles.parse(text(row, 5)))));
                }
            }
            channels.addAll(byId.values());
            // Asked apart, each is one look into the index.
            try (ResultSet row = query.executeQuery(
                    "SELECT (SELECT min(timestamp) FROM messages WHERE timestamp >= 0), (SELECT max(timestamp) FROM messages)")) {
                if (row.next() && row.getObject(1) != null) {
                    cover(row.getLong(1), row.getLong(2));
                }
            }
        } catch (SQLException e) {
            throw new IOException("it is no readable SQLite bag: " + e.getMessage(), e);
        }
    }

    @Override
    Map<Channel, Long> counts() throws IOException {
        Map<Channel, Long> counts = new HashMap<>();
        try (Connection database = connect();
                Statement query = database.createStatement();
                ResultSet row = query.executeQuery("SELECT topic_id, count(*) FROM messages GROUP BY topic_id")) {
            while (row.next()) {
                Channel channel = byId.get(row.getLong(1));
                if (channel != null) {
                    counts.merge(channel, row.getLong(2), Long::sum);
                }
            }
        } catch (SQLException e) {
            damage.add(path, e.getMessage());
        }
        return counts;
    }

    @Override
    void read(Request request) throws IOException, InterruptedException {
        String wanted = byId.entrySet().stream()
                .filter(topic -> request.channels().test(topic.getValue()))
                .map(topic -> topic.getKey().toString())
                .collect(Collectors.joining(","));
        String select =
                "SELECT topic_id, timestamp, CASE WHEN length(data) <= " + Mcap.MAX_RECORD_BYTES + " THEN data END"
                        + " FROM messages WHERE timestamp BETWEEN " + request.fromNs() + " AND " + request.toNs()
                        + " AND topic_id IN (" + wanted + ") ORDER BY timestamp, id";
        try (Connection database = connect();
                Statement query = database.createStatement();
                ResultSet row = query.executeQuery(select)) {
            while (row.next()) {
                Channel channel = byId.get(row.getLong(1));
                byte[] data = row.getBytes(3);
                if (channel == null || data == null) {
                    request.damage().add(path, "a message has no data, or more than can be read");
                } else {
                    request.sink()
                            .accept(new Message(
                                    channel,
                                    row.getLong(2),
                                    0,
                                    ByteBuffer.wrap(data).order(ByteOrder.LITTLE_ENDIAN)));
                }
            }
        } catch (SQLException e) {
            request.damage().add(path, e.getMessage());
        }
    }

    /** It writes nothing beside the file, unless a recorder that was killed has left its last samples in a log there. */
    private Connection connect() throws SQLException {
        System.getProperties().putIfAbsent("org.sqlite.tmpdir", Compression.nativeFolder());
        SQLiteConfig config = new SQLiteConfig();
        config.setReadOnly(true);
        config.setOpenMode(SQLiteOpenMode.OPEN_URI);
        boolean hasLog = Files.exists(path.resolveSibling(path.getFileName() + "-wal"));
        return config.createConnection("jdbc:sqlite:" + path.toUri() + (hasLog ? "" : "?immutable=1"));
    }

    private static boolean hasColumn(Statement query, String table, String column) throws SQLException {
        try (ResultSet row =
                query.executeQuery("SELECT 1 FROM pragma_table_info('" + table + "') WHERE name = '" + column + "'")) {
            return row.next();
        }
    }

    private static String text(ResultSet row, int column) throws SQLException {
        return Objects.requireNonNullElse(row.getString(column), "");
    }
}
