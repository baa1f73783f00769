package org.skybridge.internal.mavlink;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a router must know of one MAVLink message. An offset counts from the payload's start, and is -1 if the message
 * has no such field.
 *
 * @param seed its CRC_EXTRA
 * @param baseBytes its payload's size without extensions
 * @param instanceAt the field that tells several batteries, cameras or the like apart
 * @param draft whether its layout may still change, so that another seed is no sign of damage
 */
public record MessageLayout(
        int id,
        String name,
        int seed,
        int baseBytes,
        int fullBytes,
        int targetSystemAt,
        int targetComponentAt,
        int instanceAt,
        int instanceBytes,
        boolean draft) {
    private static final List<MessageLayout> BUILT_IN = readTable();
    private static final int[] IDS =
            BUILT_IN.stream().mapToInt(MessageLayout::id).toArray();

    /** The messages of {@code common}, {@code ardupilotmega} and {@code development}, in the order of their ids. */
    public static List<MessageLayout> builtIn() {
        return BUILT_IN;
    }

    public static @Nullable MessageLayout builtIn(int id) {
        int index = Arrays.binarySearch(IDS, id);
        return index < 0 ? null : BUILT_IN.get(index);
    }

    private static List<MessageLayout> readTable() {
        try (BufferedReader table = new BufferedReader(new InputStreamReader(
                Objects.requireNonNull(MessageLayout.class.getResourceAsStream("messages.txt")),
                StandardCharsets.US_ASCII))) {
            return table.lines()
                    .filter(line -> !line.startsWith("#"))
                    .map(MessageLayout::parse)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static MessageLayout parse(String line) {
        String[] cells = line.split(" ", -1);
        return new MessageLayout(
                number(cells[0]),
                cells[1],
                number(cells[2]),
                number(cells[3]),
                number(cells[4]),
                number(cells[5]),
                number(cells[6]),
                number(cells[7]),
                Math.max(0, number(cells[8])),
                cells.length > 9);
    }

    private static int number(String cell) {
        return cell.equals("-") ? -1 : Integer.parseInt(cell);
    }
}
