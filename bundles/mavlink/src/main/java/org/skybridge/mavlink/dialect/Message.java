package org.skybridge.mavlink.dialect;

import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.api.route.FramePort.Kind;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;

/** A message, with how far it may be thinned and when it gets its turn on a link that is behind. */
public record Message(MessageLayout layout, Kind kind, Priority priority) {
    /** Goes before a message's name or id in rules and in topic nodes. */
    public static final String PREFIX = "mavlink/";
    /** In a route, it stands for every essential message. */
    public static final String COMMANDS = "COMMANDS";

    public static final int HEARTBEAT = 0;
    public static final int SYSTEM_TIME = 2;

    /** In the order of their turns. */
    public enum Priority {
        URGENT,
        TRANSFER,
        TELEMETRY
    }

    private static final Pattern KEEP_ALIVE = Pattern.compile("HEARTBEAT|PING|TIMESYNC");
    /** Mission, parameter, file and log protocols, and other data that comes in numbered pieces. */
    private static final Pattern TRANSFER = Pattern.compile(
            "MISSION_(?!CURRENT$|CHECKSUM$|SET_CURRENT$|ITEM_REACHED$).*|(PARAM|LOG|LOGGING|REMOTE_LOG)_.*"
                    + "|(FENCE|RALLY)_.*POINT|FILE_TRANSFER_PROTOCOL|DATA_TRANSMISSION_HANDSHAKE|ENCAPSULATED_DATA|DATA\\d+"
                    + "|SERIAL_CONTROL|GPS_(RTCM|INJECT)_DATA|TERRAIN_(REQUEST|DATA)|AVAILABLE_MODES|UAVCAN_NODE_INFO");
    /** Commands, answers and events that name no target. */
    private static final Pattern UNADDRESSED_COMMAND = Pattern.compile(
            ".*_(ACK|REPLY|RESPONSE)|STATUSTEXT|EVENT|MISSION_ITEM_REACHED"
                    + "|CAMERA_(TRIGGER|IMAGE_CAPTURED)|MANUAL_SETPOINT|(WIFI_CONFIG_AP|CELLULAR_CONFIG)|UAVIONIX_ADSB_(GET|OUT_CONTROL|OUT_CFG.*)");
    /** Streams that name a target. */
    private static final Pattern ADDRESSED_TELEMETRY =
            Pattern.compile("(MOUNT|GIMBAL_DEVICE_ATTITUDE)_STATUS|GIMBAL_.*REPORT"
                    + "|AUTOPILOT_STATE_FOR_GIMBAL_DEVICE|OPEN_DRONE_ID_.*|GLOBAL_POSITION_SENSOR");

    /** A message that names a target is taken for a command, also in a user's dialect. */
    public static Message of(MessageLayout layout) {
        String name = layout.name();
        if (KEEP_ALIVE.matcher(name).matches()) {
            return new Message(layout, Kind.TELEMETRY, Priority.URGENT);
        }
        if (TRANSFER.matcher(name).matches()) {
            return new Message(layout, Kind.ESSENTIAL, Priority.TRANSFER);
        }
        boolean command = layout.targetSystemAt() >= 0
                ? !ADDRESSED_TELEMETRY.matcher(name).matches()
                : UNADDRESSED_COMMAND.matcher(name).matches();
        return command
                ? new Message(layout, Kind.ESSENTIAL, Priority.URGENT)
                : new Message(layout, Kind.TELEMETRY, Priority.TELEMETRY);
    }

    public static Message builtIn(int id) {
        return of(Objects.requireNonNull(MessageLayout.builtIn(id)));
    }

    /** A draft in another version keeps its name, so that a denial still blocks it. */
    public static Message unknown(int id, int seed) {
        MessageLayout draft = MessageLayout.builtIn(id);
        String name = draft == null ? String.valueOf(id) : draft.name();
        return new Message(
                new MessageLayout(id, name, seed, 0, 0, -1, -1, -1, 0, true), Kind.UNKNOWN, Priority.TELEMETRY);
    }

    /** By which rules match it. An unknown message may be a command. */
    public List<String> ruleNames() {
        return Stream.of(layout.name(), String.valueOf(layout.id()), kind == Kind.TELEMETRY ? layout.name() : COMMANDS)
                .distinct()
                .map(name -> PREFIX + name)
                .toList();
    }

    /** The frame's target, as {@link Frames#source} gives a sender. System 0 is everyone, and component 0 all of a system. */
    public int target(Frame frame) {
        return layout.targetSystemAt() < 0
                ? 0
                : (frame.field(layout.targetSystemAt()) << 8) | frame.field(layout.targetComponentAt());
    }

    /** Equal for two frames if the later one makes the earlier one out of date. */
    public long subject(Frame frame) {
        long instance = target(frame);
        for (int i = 0; i < layout.instanceBytes(); i++) {
            instance = instance * 257 + frame.field(layout.instanceAt() + i);
        }
        return (((long) frame.source << 24) | layout.id()) + instance * 0x9E3779B97F4A7C15L;
    }
}
