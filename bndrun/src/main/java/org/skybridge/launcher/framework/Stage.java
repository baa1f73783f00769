package org.skybridge.launcher.framework;

/** The order in which bundles start. As start levels they also give the order of stopping: links close before their providers go. */
public enum Stage {
    LIBRARIES(1),
    PROVIDERS(2),
    LINKS(3),
    PROGRAMS(4),
    SHELL(5);

    private static final String OWN = "org.skybridge.";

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
}
