package org.skybridge.types;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.BeforeClass;
import org.junit.ClassRule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.testkit.Needs;
import org.skybridge.types.files.StandardTypes;

/** Real definitions against samples and hashes that other implementations made. */
public class VectorsTest {
    @ClassRule
    public static final TemporaryFolder FOLDER = new TemporaryFolder();

    private static final TypeLibrary TYPES = new TypeLibrary("");

    @BeforeClass
    public static void load() throws IOException {
        Path renamed = Files.createSymbolicLink(
                FOLDER.getRoot().toPath().resolve("test_msgs"), Needs.shared("data/ros2/test_interface_files"));
        assertEquals(
                List.of(), TYPES.load(List.of(renamed, Needs.shared("data/ros2"), Needs.shared("data/px4_msgs/1.17"))));
    }

    @Test
    public void decodesAndEncodesEveryVector() throws IOException {
        List<Map<String, Object>> vectors = vectors();
        assertEquals(858, vectors.size());
        for (Map<String, Object> vector : vectors) {
            MessageType type = TYPES.find((String) vector.get("type"));
            Sample sample = sample(vector);
            Map<String, Object> decoded = type.decode(sample);
            assertSameValue(type.name(), vector.get("value"), decoded);
            if (sample.encoding() == Sample.Encoding.CDR_LE) {
                assertArrayEquals(type.name(), sample.toBytes(), type.encode(map(vector.get("value"))));
                assertArrayEquals(type.name(), sample.toBytes(), type.encode(decoded));
            }
            if (type.fixedSize() != 0 || type.name().startsWith("px4_msgs/")) {
                assertEquals(type.name(), sample.length(), type.fixedSize());
            }
        }
    }

    @Test
    public void matchesBothHashTables() throws IOException {
        int rows = 0;
        for (String table : List.of("published", "computed")) {
            List<String> lines = Files.readAllLines(Needs.shared("vectors/rihs01-" + table + ".tsv"));
            for (String line : lines.subList(1, lines.size())) {
                String[] columns = line.split("\t", -1);
                assertEquals(columns[0], columns[1], TYPES.find(columns[0]).hash());
                rows++;
            }
        }
        assertEquals(25 + 383, rows);
    }

    @Test
    public void theBuiltInTypesAreTheRealOnes() {
        List<MessageType> builtIn = new TypeLibrary("").all();
        assertEquals(StandardTypes.sources().size(), builtIn.size());
        for (MessageType type : builtIn) {
            assertEquals(type.name(), TYPES.find(type.name()).hash(), type.hash());
            assertArrayEquals(type.name(), TYPES.find(type.name()).encode(Map.of()), type.encode(Map.of()));
        }
    }

    @Test
    public void px4MsgsStandsAloneAndHasVersions() {
        TypeLibrary older = new TypeLibrary("");
        assertEquals(List.of(), older.load(List.of(Needs.shared("data/px4_msgs/1.15"))));
        assertNotNull(older.find("px4_msgs/srv/VehicleCommand"));
        assertEquals(0, older.find("px4_msgs/msg/VehicleStatus").version());
        assertEquals(1, TYPES.find("px4_msgs/msg/VehicleStatus").version());
    }

    @Test
    public void everyTypeReadsItsOwnDefaults() {
        for (MessageType type : TYPES.all()) {
            byte[] body = type.encode(Map.of());
            assertArrayEquals(type.name(), body, type.encode(type.decode(CdrTest.sample(body))));
        }
        MessageType strings = TYPES.find("test_msgs/msg/Strings");
        Map<String, Object> defaults = strings.decode(CdrTest.sample(strings.encode(Map.of())));
        assertEquals("Hello'world!", defaults.get("string_value_default4"));
        assertEquals("Hello\"world!", defaults.get("string_value_default5"));
    }

    @Test
    public void damagedVectorsAreDecodedOrRefused() throws IOException {
        long seed = System.nanoTime();
        Random random = new Random(seed);
        for (Map<String, Object> vector : vectors()) {
            MessageType type = TYPES.find((String) vector.get("type"));
            byte[] body = sample(vector).toBytes();
            byte[] cut = Arrays.copyOf(body, random.nextInt(body.length));
            if (sample(vector).encoding() == Sample.Encoding.CDR_LE) {
                assertThrows("seed " + seed, RefusedException.class, () -> type.decode(CdrTest.sample(cut)));
            }
            for (int i = 0; i < 10; i++) {
                body[random.nextInt(body.length)] = (byte) random.nextInt();
                try {
                    assertNotNull(type.decode(CdrTest.sample(body)).toString());
                } catch (RuntimeException e) {
                    assertTrue("seed " + seed + ": " + e, e instanceof RefusedException);
                }
            }
        }
    }

    private static void assertSameValue(String where, Object expected, Object actual) {
        if (expected instanceof Map<?, ?> fields) {
            assertEquals(
                    where, List.copyOf(fields.keySet()), List.copyOf(map(actual).keySet()));
            fields.forEach((name, value) ->
                    assertSameValue(where + "." + name, value, map(actual).get(name)));
        } else if (expected instanceof List<?> items) {
            assertEquals(where, items.size(), ((List<?>) actual).size());
            for (int i = 0; i < items.size(); i++) {
                assertSameValue(where + "[" + i + "]", items.get(i), ((List<?>) actual).get(i));
            }
        } else if (actual instanceof Float || actual instanceof Double) {
            assertEquals(where, Double.valueOf(expected.toString()), (Double) ((Number) actual).doubleValue());
        } else {
            assertEquals(where, expected.toString(), actual.toString());
        }
    }

    private static Sample sample(Map<String, Object> vector) {
        byte[] cdr = HexFormat.of().parseHex((String) vector.get("cdr"));
        return new Sample()
                .wrap(ByteBuffer.wrap(cdr), 4, cdr.length - 4)
                .stamp(cdr[1] == 1 ? Sample.Encoding.CDR_LE : Sample.Encoding.CDR_BE, 0, 0, 0);
    }

    private static List<Map<String, Object>> vectors() throws IOException {
        List<Map<String, Object>> vectors = new ArrayList<>();
        for (String set : List.of("common", "edge", "px4_msgs-1.17")) {
            try (JsonParser json = new JsonFactory()
                    .createParser(Needs.shared("vectors/cdr-" + set + ".jsonl").toFile())) {
                while (json.nextToken() != null) {
                    vectors.add(map(read(json)));
                }
            }
        }
        return vectors;
    }

    private static Object read(JsonParser json) throws IOException {
        if (json.currentToken() == JsonToken.START_OBJECT) {
            Map<String, Object> fields = new LinkedHashMap<>();
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                fields.put(name, read(json));
            }
            return fields;
        }
        if (json.currentToken() == JsonToken.START_ARRAY) {
            List<Object> items = new ArrayList<>();
            while (json.nextToken() != JsonToken.END_ARRAY) {
                items.add(read(json));
            }
            return items;
        }
        if (json.currentToken().isNumeric()) {
            return json.getNumberValue();
        }
        return json.currentToken().isBoolean() ? json.getBooleanValue() : json.getText();
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> map(Object value) {
        return (Map<String, Object>) value;
    }
}
