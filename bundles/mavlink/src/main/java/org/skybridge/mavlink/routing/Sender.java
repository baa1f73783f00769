package org.skybridge.mavlink.routing;

import java.util.Set;
import org.skybridge.api.route.FramePort;
import org.skybridge.mavlink.dialect.LongMap;
import org.skybridge.mavlink.dialect.Message;

/** A component that has been heard behind one peer. */
final class Sender {
    private static final int AUTOPILOT_COMPONENT = 1;
    private static final int NO_AUTOPILOT = 8;
    private static final int GROUND_STATION = 6;
    private static final int ONBOARD_COMPUTER = 18;
    private static final int UNKNOWN = 255;

    /** The values of MAV_TYPE that are no vehicle: stations, computers, gimbals, cameras, sensors and the like. */
    private static final Set<Integer> EQUIPMENT = Set.of(
            GROUND_STATION, ONBOARD_COMPUTER, 26, 27, 30, 31, 32, 33, 34, 36, 37, 38, 39, 40, 41, 42, 44, 48, 49);

    /** One of its messages, and that message's place at the router. */
    record Stream(Message message, FramePort port) {}

    final int address;
    final LongMap<Stream> streams = new LongMap<>();
    final long firstNs;
    /** Since when it has been heard without a long silence. */
    long presentNs;

    long heardNs;
    /** From its heartbeat, as MAV_TYPE and MAV_AUTOPILOT. */
    int type = UNKNOWN;

    int autopilot = UNKNOWN;
    /** Whether it has been heard beside the vehicle that holds its system id. */
    boolean isRival;

    long received;
    long lost;
    final SenderFindings findings = new SenderFindings(this);

    private boolean isVehicle;
    private int nextSequence = -1;
    private long bootMs;

    Sender(int address, long nowNs) {
        this.address = address;
        firstNs = presentNs = heardNs = nowNs;
        identify(UNKNOWN, UNKNOWN);
    }

    void heard(long nowNs) {
        presentNs = nowNs - heardNs >= SystemIdClaims.MOVED_NS ? nowNs : presentNs;
        heardNs = nowNs;
    }

    int system() {
        return address >> 8;
    }

    /**
     * Takes what its heartbeat says. Until the first, the autopilot's usual component id counts, so that a second
     * vehicle never gets a command. Other components often name the generic autopilot, which is 0.
     */
    void identify(int nextType, int nextAutopilot) {
        type = nextType;
        autopilot = nextAutopilot;
        isVehicle = !EQUIPMENT.contains(type)
                && ((address & 0xFF) == AUTOPILOT_COMPONENT
                        ? autopilot != NO_AUTOPILOT
                        : autopilot == MavlinkNetwork.PX4 || autopilot == MavlinkNetwork.ARDUPILOT);
    }

    boolean isVehicle() {
        return isVehicle;
    }

    /** Counts a frame, and returns how many are missing before it. A step back is a repeat, a late frame or a restart. */
    int count(int sequence) {
        int gap = nextSequence < 0 ? 0 : (byte) (sequence - nextSequence);
        nextSequence = (sequence + 1) & 0xFF;
        received++;
        lost += Math.max(0, gap);
        return Math.max(0, gap);
    }

    /** Whether a frame with this number closely follows its last one. */
    boolean isContinuedBy(int sequence) {
        return nextSequence >= 0 && ((sequence - nextSequence) & 0xFF) < 32;
    }

    /** Takes SYSTEM_TIME's time since boot, and returns whether that has started again. */
    boolean hasRebooted(long timeBootMs) {
        boolean rebooted = timeBootMs + 1000 < bootMs;
        bootMs = timeBootMs;
        return rebooted;
    }

    String describe() {
        if (autopilot == UNKNOWN) {
            return "";
        }
        if (!isVehicle()) {
            return type == GROUND_STATION
                    ? "ground station"
                    : type == ONBOARD_COMPUTER ? "onboard computer" : "component";
        }
        return switch (autopilot) {
            case MavlinkNetwork.PX4 -> "PX4";
            case MavlinkNetwork.ARDUPILOT -> "ArduPilot";
            default -> "vehicle";
        };
    }

    void closeStreams() {
        streams.forEach(stream -> stream.port().close());
        streams.clear();
    }
}
