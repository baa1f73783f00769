package org.skybridge.record;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.skybridge.api.health.Finding;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.internal.core.RecordingInfo;
import org.skybridge.internal.support.NearNames;
import org.skybridge.internal.text.Formats;
import org.skybridge.internal.text.Words;

/** What {@code sky:record} and the doctor say of a recording. */
final class RecordingText {
    private static final int TYPES_SHOWN = 3;

    private RecordingText() {}

    /** {@code topics} has the names that the gateway knows, for a hint. */
    static String status(RecordingInfo info, Supplier<Set<String>> topics) {
        if (info.state() == RecordingInfo.State.IDLE) {
            return "not recording";
        }
        boolean waiting = info.state() == RecordingInfo.State.WAITING;
        StringBuilder text = new StringBuilder(info.folder().isEmpty() ? "" : "black box ")
                .append(
                        waiting
                                ? "waiting for a vehicle to arm"
                                : info.state().name().toLowerCase(Locale.ROOT))
                .append(": " + (waiting || info.file().isEmpty() ? info.folder() : info.file()))
                .append(", " + Words.count(info.topics(), "topic") + ", " + Words.count(info.samples(), "sample"))
                .append(", " + info.bytes() + " bytes, missed " + (info.missed().isEmpty() ? "none" : info.missed()));
        if (!info.problem().isEmpty()) {
            text.append("; " + info.problem());
        }
        if (!info.undefined().isEmpty()) {
            text.append("; no definition of " + Words.some(info.undefined(), TYPES_SHOWN)
                    + " (viewers need one: add its folder under types:)");
        }
        for (String pattern : info.unmatched()) {
            text.append("; no topic has matched '" + pattern + "'");
            nearMiss(pattern, topics.get()).ifPresent(near -> text.append(" (did you mean '" + near + "'?)"));
        }
        return Words.printable(text.toString());
    }

    static List<Finding> findings(
            List<RecordingInfo> recordings, boolean lacksArmingState, Supplier<Set<String>> topics) {
        List<Finding> findings = new ArrayList<>();
        for (RecordingInfo info : recordings) {
            boolean blackBox = !info.folder().isEmpty();
            String subject = blackBox ? info.folder() : info.file();
            if (info.state() == RecordingInfo.State.FAILED) {
                findings.add(new Finding(
                        "",
                        "record_failed",
                        subject,
                        (blackBox ? "the black box " : "the recording ") + info.problem(),
                        "Make room, or choose a folder that the gateway may write to, such as /var/log/skybridge for the service. "
                                + (blackBox ? "It keeps trying." : "Then start another recording.")));
            } else if (info.state() != RecordingInfo.State.STOPPED) {
                if (info.missed().containsKey("queue_full")) {
                    findings.add(new Finding(
                            "",
                            "record_missed",
                            subject,
                            "the disk fell behind, and the recording lacks " + Formats.pairs(info.missed()),
                            "Record fewer topics, or to a faster disk."));
                }
                for (String pattern : info.unmatched()) {
                    nearMiss(pattern, topics.get())
                            .ifPresent(near -> findings.add(new Finding(
                                    "",
                                    "record_unmatched",
                                    subject,
                                    "no topic matches '" + pattern + "', but there is " + near,
                                    "Correct the name, if that topic is meant.")));
                }
            }
            if (blackBox && lacksArmingState && info.topics() > 0) {
                findings.add(
                        new Finding(
                                "",
                                "record_never_armed",
                                subject,
                                "the black box waits for arming, and no topic says whether a vehicle is armed",
                                "It reads PX4's vehicle_control_mode or vehicle_status, ArduPilot's status and MAVLink's heartbeat. For another vehicle, leave out 'when: armed'."));
            }
        }
        return findings;
    }

    private static Optional<String> nearMiss(String pattern, Set<String> topics) {
        return topics.stream()
                .filter(new NearNames(TopicPattern.parse(pattern))::includes)
                .min(String::compareTo);
    }
}
