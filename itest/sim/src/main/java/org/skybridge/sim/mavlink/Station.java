package org.skybridge.sim.mavlink;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.frame.MavlinkFraming;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;
import org.skybridge.sim.machine.Line;
import org.skybridge.sim.machine.Plug;
import org.skybridge.sim.machine.Wiring;

/** A vehicle or a ground station. Its frames carry a number in their first four bytes. */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
public final class Station implements Plug.Owner {
    public static final int HEARTBEAT = 0;
    public static final int PARAM_VALUE = 22;
    public static final int ATTITUDE = 30;
    public static final int POSITION = 33;
    public static final int COMMAND_LONG = 76;
    public static final int COMMAND_ACK = 77;
    public static final int BATTERY_STATUS = 147;

    /** A frame that has arrived. */
    public record Arrival(ByteBuffer frame, long atNs) {
        public int id() {
            return Frames.id(frame.array(), 0);
        }

        public int source() {
            return Frames.source(frame.array(), 0);
        }

        public int number() {
            return (int) Frames.field(frame.array(), 0, 0, 4);
        }
    }

    public final int address;
    public final Line line;
    public final Plug plug;
    public final List<Arrival> arrivals = new ArrayList<>();
    public boolean silent;
    public boolean armed;
    public int autopilot = 12;
    /** Its connection has ended, and it has not opened another. */
    boolean disconnected;

    private final MavlinkRig rig;
    private final boolean isVehicle;
    private int sequence;

    Station(MavlinkRig rig, LinkUri at, int address, boolean isVehicle) {
        this.rig = rig;
        this.address = address;
        this.isVehicle = isVehicle;
        line = new Line(rig.world);
        plug = new Plug(rig.gateway.machine.wiring, at, new MavlinkFraming(), line);
        plug.open(this, false);
    }

    /** Sends a heartbeat now, and then each second. */
    public Station beating() {
        heartbeat();
        rig.world.every(org.skybridge.sim.machine.World.SECOND, this::heartbeat);
        return this;
    }

    public void heartbeat() {
        send(frame(
                HEARTBEAT,
                payload -> payload.putInt(0)
                        .put((byte) (isVehicle ? 2 : 6))
                        .put((byte) (isVehicle ? autopilot : 8))
                        .put((byte) (armed ? 0x80 : 0))
                        .put((byte) 4)
                        .put((byte) 3)));
    }

    /** The next frame of a built-in message, with a payload that ends in no zero. */
    public byte[] frame(int id, int number, int target) {
        MessageLayout layout = MessageLayout.builtIn(id);
        return frame(id, payload -> {
            int start = payload.position();
            payload.put(new byte[layout.fullBytes() - 1]).put((byte) 1).putInt(start, number);
            if (layout.targetSystemAt() >= 0) {
                payload.put(start + layout.targetSystemAt(), (byte) (target >> 8))
                        .put(start + layout.targetComponentAt(), (byte) target);
            }
        });
    }

    public byte[] frame(int id, Consumer<ByteBuffer> payload) {
        return frame(id, MessageLayout.builtIn(id).seed(), payload);
    }

    public byte[] frame(int id, int seed, Consumer<ByteBuffer> payload) {
        ByteBuffer out = Frames.begin(
                ByteBuffer.allocate(Frames.MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN), sequence++, address, id);
        payload.accept(out);
        return Wiring.copy(Frames.finish(out, seed));
    }

    public void send(int id, int number) {
        send(frame(id, number, 0));
    }

    public void command(Station to, int number) {
        send(frame(COMMAND_LONG, number, to.address));
    }

    public void send(byte[] bytes) {
        if (!silent) {
            plug.send(bytes);
        }
    }

    /** The numbers of the frames of one message that have arrived. */
    public List<Integer> got(int id) {
        return arrivals.stream()
                .filter(arrival -> arrival.id() == id)
                .map(Arrival::number)
                .toList();
    }

    @Override
    public void onFrame(ByteBuffer datagram) {
        ByteBuffer frames = ByteBuffer.wrap(Wiring.copy(datagram));
        for (int at = 0; at < frames.limit(); at += Frames.length(frames.array(), at)) {
            arrivals.add(new Arrival(
                    Wiring.little(Wiring.copy(frames.slice(at, Frames.length(frames.array(), at)))),
                    rig.world.nowNs()));
        }
    }

    @Override
    public void onReset() {
        disconnected = true;
    }
}
