package org.skybridge.mavlink.log;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.yaml.YamlMap;
import org.skybridge.internal.yaml.YamlValue;

/**
 * The keys of {@code mavlink_log}.
 *
 * @param system the vehicle whose flight log is asked for, or 0 for the first that is heard
 * @param maxFiles 0 for no limit
 */
public record LogSettings(
        Path folder,
        boolean whileArmed,
        boolean telemetry,
        Flight flight,
        int system,
        long minFreeBytes,
        int maxFiles) {
    /** Which autopilot's protocol the flight log is asked for with. */
    public enum Flight {
        AUTO,
        PX4,
        ARDUPILOT,
        OFF
    }

    private static final List<String> KEYS =
            List.of("folder", "mode", "telemetry", "flight", "system", "min_free", "max_files");

    /** Empty if an error has been reported. */
    public static Optional<LogSettings> read(YamlValue value) {
        return value.fields().flatMap(fields -> {
            fields.allow(KEYS);
            Optional<Path> folder = fields.require("folder", value::resolve);
            boolean whileArmed = word(fields, "mode", "always", "while_armed").equals("while_armed");
            boolean telemetry = word(fields, "telemetry", "true", "false").equals("true");
            Flight flight = Flight.valueOf(
                    word(fields, "flight", "auto", "px4", "ardupilot", "off").toUpperCase(Locale.ROOT));
            long system = fields.get("system", text -> Quantities.wholeNumber("system", text, 1, 255))
                    .orElse(0L);
            long minFree = fields.get("min_free", text -> Quantities.bytes("min_free", text))
                    .orElse(0L);
            long maxFiles = fields.get(
                            "max_files", text -> Quantities.wholeNumber("max_files", text, 1, Integer.MAX_VALUE))
                    .orElse(0L);
            return folder.map(path ->
                    new LogSettings(path, whileArmed, telemetry, flight, (int) system, minFree, (int) maxFiles));
        });
    }

    /** One of some words; the first is the default. */
    private static String word(YamlMap fields, String key, String... valid) {
        return fields.get(key, text -> {
                    String word = text.toLowerCase(Locale.ROOT).replace('-', '_');
                    if (!List.of(valid).contains(word)) {
                        throw new RefusedException(Words.unknown(key, text, List.of(valid)));
                    }
                    return word;
                })
                .orElse(valid[0]);
    }
}
