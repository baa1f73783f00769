package org.skybridge.testkit;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A text capture: on each line the microseconds, {@code >} from the device or {@code <} to it, and the bytes in hex. */
public final class Transcript {
    /** One datagram, or one read of a stream. */
    public record Line(int number, long micros, boolean fromDevice, String hex) {
        public byte[] bytes() {
            return HexFormat.of().parseHex(hex);
        }
    }

    private static final Pattern LINE = Pattern.compile("(\\d+) ([<>]) ([0-9a-f]+)");

    private Transcript() {}

    /** Reads a file under {@code itest/captures}. */
    public static List<Line> read(String file) {
        try {
            List<Line> lines = new ArrayList<>();
            int number = 0;
            for (String text : Files.readAllLines(Needs.capture(file))) {
                number++;
                Matcher parts = LINE.matcher(text);
                if (parts.matches()) {
                    lines.add(new Line(
                            number,
                            Long.parseLong(parts.group(1)),
                            parts.group(2).equals(">"),
                            parts.group(3)));
                }
            }
            return lines;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
