package org.skybridge.web.foxglove;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.skybridge.internal.text.Words;
import org.skybridge.web.viewer.Feeds;
import org.skybridge.web.viewer.Frames;

/**
 * What a viewer is told in words. PlotJuggler stops at a dialog for each warning, so what is no fault of the viewer's
 * is only information, and is said once.
 */
final class StatusMessages {
    private static final int INFO = 0;
    private static final int ERROR = 2;
    private static final int MAX_WAITING = 16;
    private static final int LONGEST = 500;
    private static final int TYPES_SHOWN = 3;

    private record Status(String op, int level, String message) {}

    private final Set<Status> waiting = new LinkedHashSet<>();
    private final Set<String> said = new HashSet<>();

    /** Repeats that are still waiting count as one. */
    void error(String message) {
        if (waiting.size() < MAX_WAITING) {
            add(ERROR, message);
        }
    }

    void noteSkipped(Feeds feeds) {
        if (feeds.tooSlow() > 0 && said.add("too_slow")) {
            add(INFO, "too_slow: this viewer or its link cannot take every sample, so it gets each topic's newest");
        }
        if (feeds.wrongLayout() > 0 && said.add("wrong_layout")) {
            add(INFO, "wrong_layout: samples that do not fit their definition are left out; see sky:doctor");
        }
    }

    void noteFrames() {
        if (said.add("frames")) {
            add(
                    INFO,
                    "MAVLink's messages are left out, as they are not ROS messages; the gateway's own page shows them");
        }
    }

    void noteLeftOut(Set<String> undefined, int pastLimit) {
        if (!undefined.isEmpty() && said.add("undefined")) {
            add(
                    INFO,
                    "some topics are left out, as the gateway has no ROS definition of "
                            + Words.some(List.copyOf(undefined), TYPES_SHOWN)
                            + "; give it their folders with --types, or 'types' in its file");
        }
        if (pastLimit > 0 && said.add("limit")) {
            add(INFO, Words.count(pastLimit, "topic") + " left out, as the gateway has too many to show");
        }
    }

    private void add(int level, String message) {
        waiting.add(new Status(
                "status", level, Words.printable(message.substring(0, Math.min(message.length(), LONGEST)))));
    }

    void catchUp(Frames out) {
        if (!waiting.isEmpty()) {
            waiting.forEach(out::json);
            waiting.clear();
        }
    }
}
