package org.skybridge.launcher.options;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;

/**
 * A gateway as the command line asks for it.
 *
 * @param name names its default state folder
 * @param properties hands the configuration to the bundles
 * @param notices are logged once it runs
 */
public record GatewaySettings(String name, Map<String, String> properties, Level level, List<String> notices) {
    public static final String METRICS = "skybridge.metrics";

    /** Top-level keys as YAML text, which replace those of the gateway file. */
    static final String OPTIONS = "skybridge.options";

    /** Another program's name and arguments, separated by NUL, which a bundle converts to a gateway file. */
    public static final String IMPORT = "skybridge.import";

    private static final int LONGEST_LABEL = 32;

    /** The words of {@link #IMPORT}, if any. */
    public List<String> imported() {
        return properties.containsKey(IMPORT) ? List.of(properties.get(IMPORT).split("\0", -1)) : List.of();
    }

    GatewaySettings with(String property, String value) {
        Map<String, String> more = new HashMap<>(properties);
        more.put(property, value);
        return new GatewaySettings(name, more, level, notices);
    }

    /** A name that a person recognises, and that differs for each identity. */
    static String name(String label, String identity) {
        String plain = label.replaceAll("[^A-Za-z0-9_-]", "_");
        return plain.substring(0, Math.min(plain.length(), LONGEST_LABEL)) + "-"
                + HexFormat.of().toHexDigits(identity.hashCode());
    }

    public static String nameOfFile(Path file) {
        Path whole = file.toAbsolutePath().normalize();
        return name(String.valueOf(whole.getFileName()).replaceFirst("\\.[^.]*$", ""), whole.toString());
    }
}
