package org.skybridge.metrics;

import java.util.Locale;

/** Every metric. Its name is the constant's, in lower case after {@code skybridge_}; a total is a counter. */
enum Metric {
    LINK_UP("Whether the link is up."),
    LINK_SESSIONS("Devices or participants on the link."),
    LINK_PACE_BYTES_PER_SECOND("The line rate that output is paced to, or 0."),
    LINK_FRAMES_TOTAL("Frames received and sent."),
    LINK_BYTES_TOTAL("Bytes received and sent."),
    LINK_DROPS_TOTAL("What the link dropped, by reason."),
    SESSION_SILENT_SECONDS("Time since the device or participant was last heard."),
    FINDINGS("Standing reasons why data is not flowing."),
    ROUTE_FORWARDED_TOTAL("Samples that the route forwarded."),
    ROUTE_QUEUED_SAMPLES("Samples that wait on the route."),
    ROUTE_DROPS_TOTAL("Samples that the route dropped, by reason."),
    TOPIC_SAMPLES_TOTAL("Samples published to the topic."),
    TOPIC_BYTES_TOTAL("Bytes published to the topic."),
    TOPIC_REFUSED_TOTAL("Samples of the wrong size, or past the buffer budget."),
    TOPIC_MISSED_TOTAL("Samples overwritten before a reader took them."),
    LOOP_TURNS_TOTAL("Turns of the loop."),
    LOOP_BUSY_SECONDS_TOTAL("Time that the loop spent working."),
    LOOP_LONGEST_TURN_SECONDS("The longest turn since the start."),
    LOOP_STALLS_TOTAL("Times that the loop stalled."),
    WORK_RUNS_TOTAL("Runs of a named piece of work."),
    WORK_BUSY_SECONDS_TOTAL("Time spent in a named piece of work."),
    WORK_OVERRUNS_TOTAL("Runs that took longer than their budget."),
    WORK_FAULTS_TOTAL("Runs that threw."),
    BUFFER_BYTES("Bytes taken from the buffer budget."),
    BUFFER_LIMIT_BYTES("The buffer budget."),
    HEAP_BYTES("Java heap in use, garbage included."),
    CPU_SECONDS_TOTAL("Processor time of the whole gateway.");

    private final String help;

    Metric(String help) {
        this.help = help;
    }

    String help() {
        return help;
    }

    boolean isCounter() {
        return name().endsWith("_TOTAL");
    }

    /** Without {@code _total}, which the text format adds. */
    String familyName() {
        return "skybridge_" + name().replaceFirst("_TOTAL$", "").toLowerCase(Locale.ROOT);
    }
}
