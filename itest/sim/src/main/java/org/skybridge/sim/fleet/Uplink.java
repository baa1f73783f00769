package org.skybridge.sim.fleet;

import static org.skybridge.sim.machine.World.SECOND;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.frame.LengthPrefixFraming;
import org.skybridge.sim.machine.Line;
import org.skybridge.sim.machine.Plug;
import org.skybridge.sim.machine.Wiring;

/**
 * A TCP connection over a radio. It takes all that it is given, as a proxy or a modem's buffer would, and delivers it in
 * order. A lost packet comes a good round trip later, and holds up all behind it.
 */
final class Uplink {
    private static final int PACKET_BYTES = 1448;
    private static final int HEADER_BYTES = 52;

    /** {@code delayNs} is for each way. */
    record Radio(long bytesPerSecond, long delayNs, double loss) {}

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Frame(byte[] bytes, long arrivesNs) {}

    /** One direction. */
    private final class Way implements Plug.Owner {
        final Queue<Frame> frames = new ArrayDeque<>();
        long freeNs;
        long packetNs = -1;
        int packetBytes;

        @Override
        public void onFrame(ByteBuffer frame) {
            long lateNs = 0;
            int bytes = frame.remaining() + Short.BYTES;
            if (packetNs != nowNs || packetBytes + bytes > PACKET_BYTES) {
                packetNs = nowNs;
                packetBytes = 0;
                bytes += HEADER_BYTES;
                while (random.nextDouble() < radio.loss()) {
                    lateNs += 5 * radio.delayNs() / 2;
                }
            }
            packetBytes += bytes;
            freeNs = Math.max(freeNs, nowNs) + bytes * SECOND / radio.bytesPerSecond();
            frames.add(new Frame(Wiring.copy(frame), freeNs + radio.delayNs() + lateNs));
        }

        @Override
        public void onReset() {
            isCut = true;
        }

        void deliver(Plug to) {
            while (!frames.isEmpty() && frames.element().arrivesNs() <= nowNs) {
                to.send(frames.remove().bytes());
            }
        }
    }

    Radio radio;
    long stalledUntilNs;

    private final Random random;
    private final Plug atClient;
    private final Plug atRouter;
    private final Way up = new Way();
    private final Way down = new Way();
    private long nowNs;
    private boolean isCut = true;
    private boolean connected;

    Uplink(Random random, Radio radio, Station client, Station router) {
        this.random = random;
        this.radio = radio;
        atClient = plug(client, "tcp://127.0.0.1:7447");
        atRouter = plug(router, "tcp-listen://127.0.0.1:7447");
    }

    private static Plug plug(Station station, String address) {
        return new Plug(
                station.gateway.machine.wiring,
                LinkUri.parse(address),
                new LengthPrefixFraming(),
                new Line(station.gateway.machine.world));
    }

    /** Ends the connection, with all that is under way. */
    void cut() {
        isCut = true;
    }

    void advanceTo(long timeNs) {
        nowNs = timeNs;
        if (isCut) {
            isCut = connected = false;
            up.frames.clear();
            down.frames.clear();
            atRouter.close();
            atClient.open(up, false);
        }
        if (!connected && !up.frames.isEmpty()) {
            connected = true;
            atRouter.open(down, false);
        }
        if (nowNs >= stalledUntilNs) {
            up.deliver(atRouter);
            down.deliver(atClient);
        }
    }
}
