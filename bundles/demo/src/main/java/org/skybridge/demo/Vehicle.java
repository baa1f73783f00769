package org.skybridge.demo;

import java.util.Locale;
import org.skybridge.api.topic.Sample;

/** A multicopter that holds the velocity it was last given, and describes itself in standard ROS messages. */
final class Vehicle {
    static final int TICKS_PER_SECOND = 200;
    static final long TICK_NS = 1_000_000_000 / TICKS_PER_SECOND;
    static final String COMMAND_TOPIC = VehicleTopic.PREFIX + "cmd_vel";
    static final String COMMAND_TYPE = "geometry_msgs/msg/Twist";

    private static final double TICK_S = 1.0 / TICKS_PER_SECOND;
    private static final int TWIST_BYTES = 6 * Double.BYTES;
    private static final double TOP_SPEED_M_S = 20;
    private static final double TOP_TURN_RAD_S = 3;
    private static final double GRAVITY_M_S2 = 9.80665;
    private static final int CELLS = 4;
    private static final double CAPACITY_AH = 5;
    private static final double CURRENT_A = 10;
    private static final int DISCHARGING = 2;
    private static final int GOOD_HEALTH = 1;
    private static final int LITHIUM_POLYMER = 3;

    private final BodyWriter cdr = new BodyWriter();
    private final long startNs;
    private long tick;
    private double eastM;
    private double northM;
    private double heightM = 10;
    private double yawRad;
    private double forwardMs;
    private double leftMs;
    private double upMs;
    private double turnRadS;
    private String status = "hovering";

    /** Its stamps count whole ticks from this time, so a receiver can tell how many it missed. */
    Vehicle(long startNs) {
        this.startNs = startNs;
    }

    void advance() {
        tick++;
        eastM += (forwardMs * Math.cos(yawRad) - leftMs * Math.sin(yawRad)) * TICK_S;
        northM += (forwardMs * Math.sin(yawRad) + leftMs * Math.cos(yawRad)) * TICK_S;
        heightM = Math.max(0, heightM + upMs * TICK_S);
        yawRad = (yawRad + turnRadS * TICK_S) % (2 * Math.PI);
    }

    /** Takes a Twist in the body frame. False, with no change, if the sample is not one. */
    boolean obey(Sample twist) {
        if (twist.encoding() == Sample.Encoding.OPAQUE || twist.length() < TWIST_BYTES) {
            return false;
        }
        for (int i = 0; i < TWIST_BYTES / Double.BYTES; i++) {
            if (!Double.isFinite(component(twist, i, Double.POSITIVE_INFINITY))) {
                return false;
            }
        }
        forwardMs = component(twist, 0, TOP_SPEED_M_S);
        leftMs = component(twist, 1, TOP_SPEED_M_S);
        upMs = component(twist, 2, TOP_SPEED_M_S);
        turnRadS = component(twist, 5, TOP_TURN_RAD_S);
        status = forwardMs == 0 && leftMs == 0 && upMs == 0 ? "hovering" : "flying";
        return true;
    }

    private static double component(Sample twist, int index, double limit) {
        double value = BodyWriter.bytesOf(twist).getDouble(twist.offset() + index * Double.BYTES);
        return Math.max(-limit, Math.min(value, limit));
    }

    boolean isDue(VehicleTopic feed) {
        return tick % (TICKS_PER_SECOND / feed.hertz) == 0;
    }

    /** Valid until the next call. */
    Sample report(VehicleTopic feed) {
        long stampNs = startNs + tick * TICK_NS;
        BodyWriter message = switch (feed) {
            case IMU -> imu(cdr.begin(stampNs, "base_link"));
            case POSE -> orientation(cdr.begin(stampNs, "map").vector(eastM, northM, heightM));
            case BATTERY -> battery(cdr.begin(stampNs, "base_link"));
            case STATUS -> cdr.begin().ascii(status);
        };
        return message.end();
    }

    String describe() {
        return String.format(Locale.ROOT, "%s at %.1f, %.1f, %.1f m", status, eastM, northM, heightM);
    }

    private BodyWriter imu(BodyWriter out) {
        unknownCovariance(orientation(out));
        unknownCovariance(out.vector(0, 0, turnRadS));
        return unknownCovariance(out.vector(-leftMs * turnRadS, forwardMs * turnRadS, GRAVITY_M_S2));
    }

    private BodyWriter orientation(BodyWriter out) {
        return out.vector(0, 0, Math.sin(yawRad / 2)).float64(Math.cos(yawRad / 2));
    }

    private static BodyWriter unknownCovariance(BodyWriter out) {
        return out.vector(0, 0, 0).vector(0, 0, 0).vector(0, 0, 0);
    }

    /** The battery starts full again each time that it is empty. */
    private BodyWriter battery(BodyWriter out) {
        double chargeAh = CAPACITY_AH - (tick * TICK_S / 3600 * CURRENT_A) % CAPACITY_AH;
        double cellV = 3.5 + 0.7 * chargeAh / CAPACITY_AH;
        double temperatureC = 30;
        out.float32(CELLS * cellV).float32(temperatureC).float32(-CURRENT_A).float32(chargeAh);
        out.float32(CAPACITY_AH).float32(CAPACITY_AH).float32(chargeAh / CAPACITY_AH);
        out.int8(DISCHARGING).int8(GOOD_HEALTH).int8(LITHIUM_POLYMER).int8(1).int32(CELLS);
        for (int i = 0; i < CELLS; i++) {
            out.float32(cellV);
        }
        int cellTemperatures = 0;
        return out.int32(cellTemperatures).ascii("main").ascii("");
    }
}
