package org.skybridge.launcher.framework;

import java.util.Map;
import java.util.Set;

/** The order in which bundles start. As start levels they also give the order of stopping: links close before their providers go. */
public enum Stage {
    LIBRARIES(1),
    PROVIDERS(2),
    LINKS(3),
    PROGRAMS(4),
    SHELL(5);

    static final String OWN = "org.skybridge.";

    /** What every gateway starts. A dead port's diagnosis asks xrce and zenoh whether the traffic is theirs. */
    private static final Set<String> CORE =
            Set.of("api", "scheduler", "registry", "router", "link", "frame", "bridge", "types", "xrce", "zenoh");

    /** The keys, schemes and commands whose bundle has another name. */
    private static final Map<String, String> ALIASES = Map.of("pty", "serial", "ready", "systemd", "bag", "record");

    private final int level;

    Stage(int level) {
        this.level = level;
    }

    int level() {
        return level;
    }

    static Stage of(String symbolicName) {
        return switch (symbolicName) {
            case OWN + "link" -> LINKS;
            case OWN + "bridge", OWN + "demo" -> PROGRAMS;
            case OWN + "shell", "org.apache.felix.gogo.shell", "org.apache.felix.gogo.command" -> SHELL;
            default -> symbolicName.startsWith(OWN) || !isPlatform(symbolicName) ? PROVIDERS : LIBRARIES;
        };
    }

    private static boolean isPlatform(String symbolicName) {
        return symbolicName.startsWith("org.apache.felix.")
                || symbolicName.startsWith("org.osgi.")
                || symbolicName.startsWith("slf4j.");
    }

    static boolean isCore(String symbolicName) {
        return symbolicName.equals("org.apache.felix.scr")
                || (symbolicName.startsWith(OWN) && CORE.contains(symbolicName.substring(OWN.length())));
    }

    /** Whether the bundle is named after a key, protocol, scheme or command, as {@code transport.udp} is after {@code udp-listen}. */
    static boolean serves(String symbolicName, String word) {
        int dash = word.indexOf('-');
        String stem = dash < 0 ? word : word.substring(0, dash);
        return symbolicName.startsWith(OWN) && symbolicName.endsWith("." + ALIASES.getOrDefault(stem, stem));
    }
}
