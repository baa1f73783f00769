package org.skybridge.record.capture;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicFollower;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.mavlink.Frames;

/**
 * Tells whether any vehicle is armed, from the status topics of PX4 and ArduPilot, and from MAVLink's heartbeat. It needs no definitions, as the flags
 * have kept their places in every release. A vehicle that falls silent stays armed, since it may still be flying.
 */
final class Arming implements TopicFollower.Listener {
    /**
     * The vehicles as a whole.
     *
     * @param armings how often they went from none armed to some
     * @param changedNs when {@code armed} last changed
     */
    record State(boolean heard, boolean armed, long armings, long armedNs, long changedNs) {}

    private static final int PX4_ARMED = 2;
    private static final String HEARTBEAT = "mavlink/HEARTBEAT";
    private static final int AUTOPILOT_AT = 5;
    private static final int NO_AUTOPILOT = 8;
    private static final int BASE_MODE_AT = 6;
    private static final int SAFETY_ARMED = 0x80;

    /** The names matter as well as the types: PX4 also reads a control mode, on an input. */
    private static final List<TopicPattern> TOPICS = Stream.of(
                    "**/fmu/out/vehicle_control_mode{_vN}",
                    "**/fmu/out/vehicle_status{_vN}",
                    "**/ap/**/status",
                    HEARTBEAT)
            .map(TopicPattern::parse)
            .toList();

    final TopicFollower follower = new TopicFollower(TopicCapture.readerName(), TopicFollower.matching(TOPICS), this);

    /** By domain and name, not by node, so that a vehicle which has rebooted takes back what it said before. */
    private final Set<String> armed = new HashSet<>();

    private volatile State state = new State(false, false, 0, 0, 0);

    State state() {
        return state;
    }

    @Override
    public TopicFollower.Receiver onTopic(TopicId id, TopicSpec spec) {
        String topic = id.domain() + id.name();
        return switch (spec.type()) {
            case "px4_msgs/msg/VehicleControlMode" -> (sample, missed) -> read(topic, sample, Long.BYTES, 1);
            case "px4_msgs/msg/VehicleStatus" -> (sample, missed) -> read(topic, sample, 3 * Long.BYTES, PX4_ARMED);
            case "ardupilot_msgs/msg/Status" -> (sample, missed) -> read(topic, sample, afterHeader(sample) + 1, 1);
            case HEARTBEAT -> {
                String sender = id.source();
                yield (frame, missed) -> {
                    byte[] bytes = frame.buffer().array();
                    int at = frame.buffer().arrayOffset() + frame.offset();
                    // Ground stations and cameras send heartbeats too, some with the flag set.
                    if (Frames.field(bytes, at, AUTOPILOT_AT) != NO_AUTOPILOT) {
                        note(sender, (Frames.field(bytes, at, BASE_MODE_AT) & SAFETY_ARMED) != 0, frame.receivedNs());
                    }
                };
            }
            default -> (sample, missed) -> {};
        };
    }

    /** A header is a time of eight bytes and a counted text. */
    private static long afterHeader(Sample sample) {
        long length = 0;
        for (int i = 0; i < Integer.BYTES && sample.length() >= 12; i++) {
            int place = sample.encoding() == Sample.Encoding.CDR_BE ? 3 - i : i;
            length |= Byte.toUnsignedLong(sample.buffer().get(sample.offset() + 8 + i)) << (Byte.SIZE * place);
        }
        return 12 + length;
    }

    private void read(String topic, Sample sample, long flagAt, int armedValue) {
        if (flagAt < sample.length()) {
            note(topic, sample.buffer().get(sample.offset() + (int) flagAt) == armedValue, sample.receivedNs());
        }
    }

    private synchronized void note(String topic, boolean isArmed, long nowNs) {
        if (isArmed) {
            armed.add(topic);
        } else {
            armed.remove(topic);
        }
        State was = state;

        if (!armed.isEmpty() && !was.armed()) {
            state = new State(true, true, was.armings() + 1, nowNs, nowNs);
        } else if (armed.isEmpty() && (was.armed() || !was.heard())) {
            state = new State(true, false, was.armings(), was.armedNs(), nowNs);
        }
    }
}
