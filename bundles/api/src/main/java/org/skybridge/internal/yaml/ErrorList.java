package org.skybridge.internal.yaml;

import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/** The errors of one compilation, so that all are reported at once. */
public final class ErrorList {
    private static final int MOST_SHOWN = 50;
    private static final int LONGEST_MESSAGE = 500;

    private record Problem(String file, int line, int column, String message) {
        String text() {
            return Words.printable(file + ":" + line + ":" + column + ": " + message);
        }
    }

    // A set, since a value behind an alias is read once for each use.
    private final Set<Problem> found = new HashSet<>();

    void add(String file, int line, int column, String message) {
        String brief = message.length() > LONGEST_MESSAGE ? message.substring(0, LONGEST_MESSAGE) + "..." : message;
        found.add(new Problem(file, line, column, brief));
        if (found.size() > MOST_SHOWN) {
            throw new RefusedException(report() + "\nstopped after " + found.size() + " errors");
        }
    }

    /** Refuses with one line for each error, if there is any. */
    public void refuseIfAny() {
        if (!found.isEmpty()) {
            throw new RefusedException(report());
        }
    }

    private String report() {
        return found.stream()
                .sorted(Comparator.comparing(Problem::file)
                        .thenComparingInt(Problem::line)
                        .thenComparingInt(Problem::column)
                        .thenComparing(Problem::message))
                .map(Problem::text)
                .collect(Collectors.joining("\n"));
    }
}
