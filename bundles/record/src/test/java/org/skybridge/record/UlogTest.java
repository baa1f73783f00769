package org.skybridge.record;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.Before;
import org.junit.Test;

/** PX4's flight logs. */
public class UlogTest extends RecorderFixture {
    private final ByteBuffer log = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);

    private ByteBuffer record(char kind, int size) {
        return log.putShort((short) size).put((byte) kind);
    }

    private void text(char kind, String text) {
        record(kind, text.length()).put(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    private void fix(int id, long microseconds, int satellites) {
        record('D', 19)
                .putShort((short) id)
                .putLong(microseconds)
                .putFloat(1.5f)
                .putShort((short) -2)
                .put((byte) 7)
                .put((byte) 0)
                .put((byte) satellites);
    }

    private Path write() throws IOException {
        return Files.write(path("flight.ulg"), Arrays.copyOf(log.array(), log.position()));
    }

    @Before
    public void begin() {
        log.put("ULog\u0001\u00125\u0001".getBytes(StandardCharsets.ISO_8859_1)).putLong(1000);
        record('B', 40).put(new byte[40]);
        text(
                'F',
                "vehicle_fix:uint64_t timestamp;float height;inner[1] parts;uint8_t satellites;uint8_t[3] _padding0;");
        text('F', "inner:int16_t a;uint8_t b;uint8_t[1] _padding0;");
        text('A', "\0\0\0vehicle_fix");
        text('A', "\1\1\0vehicle_fix");
        fix(0, 2000, 200);
        fix(1, 3000, 3);
    }

    @Test
    public void itGoesOnAfterDamageAndAtAppendedData() throws Exception {
        log.put(new byte[] {1, 2, 3, 4});
        record('S', 8).putLong(0x12BB_0C25_2013_732FL);
        fix(0, 4000, 4);
        record('D', 19).putShort((short) 0);
        log.put(16 + 3 + 8, (byte) 1).putLong(16 + 3 + 16, log.position());
        fix(0, 5000, 5);
        Printed printed = bag("export", write(), "--topics", "/fmu/out/vehicle_fix");
        assertEquals("""
                log_time,timestamp,height,parts[0].a,parts[0].b,satellites
                0.002000000,2000,1.5,-2,7,200
                0.004000000,4000,1.5,-2,7,4
                0.005000000,5000,1.5,-2,7,5
                """, printed.out());
        assertTrue(printed.err(), printed.err().contains("1 damaged"));
        log.put(16 + 3 + 8, (byte) 2);
        assertTrue(bag("info", write()).err().contains("features that came after"));
    }

    @Test
    public void aStampFromAnEarlierBootDoesNotMoveTheLogsTimeAndAPauseDoes() throws Exception {
        for (long microseconds : new long[] {900_000_000, 4000, 60_000_000, 60_001_000}) {
            fix(0, microseconds, 0);
        }
        assertEquals(
                List.of("0.002000000", "0.003000000", "0.004000000", "60.000000000", "60.001000000"),
                bag("export", write(), "--topics", "/fmu/out/vehicle_fix").lines().stream()
                        .skip(1)
                        .map(line -> line.split(",", -1)[0])
                        .toList());
    }

    @Test
    public void aReplayHasTheLayoutAndTheNameOfPx4Msgs() throws Exception {
        assertTrue(replay(write()).text().contains("left out /fmu/out/vehicle_fix: px4_msgs does not define it"));
        Files.writeString(
                Files.createDirectories(path("px4_msgs/msg")).resolve("Fix.msg"),
                "uint32 MESSAGE_VERSION = 2\nuint8 satellites\nfloat32 height\nfloat32 speed\n# TOPICS fix vehicle_fix\n");
        Played played = replay(write(), "--types", path("px4_msgs").toString());
        assertEquals(
                List.of(
                        "/fmu/out/vehicle_fix_v2 c80000000000c03f0000c07f",
                        "/fmu/out/vehicle_fix1_v2 030000000000c03f0000c07f"),
                played.samples());
        assertTrue(played.text(), played.text().contains("/fmu/out/vehicle_fix is logged without speed"));
    }

    @Test
    public void loggedTextIsExactWithOrWithoutATag() throws Exception {
        text('L', "6\0\020\0\0\0\0\0\0plain\t");
        text('C', "4\7\0\0\021\0\0\0\0\0\0tagged");
        assertEquals(
                List.of(
                        "{\"timestamp\":4096,\"severity\":6,\"text\":\"plain\\t\"}}",
                        "{\"timestamp\":4352,\"severity\":4,\"text\":\"tagged\"}}"),
                bag("export", write(), "--topics", "/fmu/out/log_message", "--format", "jsonl").lines().stream()
                        .map(line -> line.replaceFirst(".*\"value\":", ""))
                        .toList());
    }

    @Test
    public void damagedLogsAreReadOrRefused() throws Exception {
        text('L', "6\1\0\0\0\0\0\0\0text");
        byte[] whole = Files.readAllBytes(write());
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
            damaged[random.nextInt(damaged.length)] = (byte) "[]:;09\n".charAt(random.nextInt(7));
            assertTrue(bag("export", Files.write(file, damaged)).status() <= 1);
        }
    }
}
