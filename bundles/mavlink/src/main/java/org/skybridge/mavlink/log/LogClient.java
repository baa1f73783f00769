package org.skybridge.mavlink.log;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.skybridge.api.loop.Loop;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.Message;
import org.skybridge.mavlink.routing.MavlinkNetwork;

/** The gateway's own component, to which a vehicle streams its log. On the loop. */
final class LogClient {
    /** MAV_COMP_ID_LOG. */
    private static final int COMPONENT = 155;
    /** Vehicles are numbered from 1 up, and ground stations take the three ids above this. */
    private static final int FIRST_SYSTEM = 252;

    /** The autopilot's address, or 0 until one is heard. */
    int vehicle;

    private final Loop loop;
    private final MavlinkNetwork network;
    private final Consumer<Frame> onSent;
    private final ByteBuffer out = ByteBuffer.allocate(Frames.MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private final Frame frame = new Frame();
    private int system = FIRST_SYSTEM;
    private int sequence;

    LogClient(Loop loop, MavlinkNetwork network, Consumer<Frame> onSent) {
        this.loop = loop;
        this.network = network;
        this.onSent = onSent;
    }

    int address() {
        return (system << 8) | COMPONENT;
    }

    /** Whether another has its system id. It sends nothing then. */
    boolean isTaken() {
        return network.hasSystem(system);
    }

    void takeFreeId() {
        system = IntStream.iterate(FIRST_SYSTEM, id -> id > 0, id -> id - 1)
                .filter(id -> !network.hasSystem(id))
                .findFirst()
                .orElse(system);
    }

    /** A little-endian buffer to append the message's payload to. */
    ByteBuffer begin(Message message) {
        return Frames.begin(out, sequence++, address(), message.layout().id());
    }

    /** Appends the vehicle's address, as the target's system and component. */
    ByteBuffer putTarget() {
        return out.put((byte) (vehicle >> 8)).put((byte) vehicle);
    }

    /** Sends the message that was begun to the vehicle. */
    void send(Message message) {
        if (!isTaken()) {
            frame.wrap(Frames.finish(out, message.layout().seed()), loop.nowNs());
            network.sendToVehicle(vehicle >> 8, frame, message);
            onSent.accept(frame);
        }
    }
}
