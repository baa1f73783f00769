package org.skybridge.transport.serial;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.internal.text.Words;

/** What a {@code serial:} address asks for. */
record LineSettings(Path path, int baud, boolean rtsCts) {
    private static final int DEFAULT_BAUD = 115_200;
    private static final int LOWEST_BAUD = 50;

    static LineSettings of(LinkUri uri) {

        return new LineSettings(path(uri), baud(uri), rtsCts(uri));
    }

    private static Path path(LinkUri uri) {
        if (uri.target().isBlank()) {
            throw new RefusedException("'" + uri + "' names no port; write it like serial:/dev/ttyACM0");
        }
        try {
            return Path.of(uri.target());
        } catch (InvalidPathException e) {
            throw new RefusedException("'" + Words.printable(uri.target()) + "' is not a path", e);
        }
    }

    private static int baud(LinkUri uri) {
        String text = uri.parameters().getOrDefault("baud", "auto");
        if (text.equalsIgnoreCase("auto")) {
            // The search is the link's: it asks for each rate by number.
            return DEFAULT_BAUD;
        }
        int baud = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : 0;
        if (baud < LOWEST_BAUD) {
            throw new RefusedException("baud '" + Words.printable(text) + "' is not a rate; give a whole number from "
                    + LOWEST_BAUD + " up, such as 921600, or auto");
        }
        return baud;
    }

    private static boolean rtsCts(LinkUri uri) {
        String text = uri.parameters().getOrDefault("flow", "none");
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "none" -> false;
            case "rtscts" -> true;
            default -> throw new RefusedException(Words.unknown("flow control", text, List.of("none", "rtscts")));
        };
    }
}
