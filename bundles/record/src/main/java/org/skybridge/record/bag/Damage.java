package org.skybridge.record.bag;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Counts the parts of a recording that could not be read, and keeps the first one's reason. */
public final class Damage {
    private long parts;
    private String first = "";

    void add(Path file, @Nullable String reason) {
        if (parts++ == 0) {
            first = file.getFileName() + ": " + reason;
        }
    }

    void addAll(Damage other) {
        first = parts == 0 ? other.first : first;
        parts += other.parts;
    }

    public boolean isEmpty() {
        return parts == 0;
    }

    @Override
    public String toString() {
        return parts + " damaged chunks or records were skipped (" + first + ")";
    }
}
