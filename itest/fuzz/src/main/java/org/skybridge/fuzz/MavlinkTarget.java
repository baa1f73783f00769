package org.skybridge.fuzz;

import static org.skybridge.fuzz.Target.require;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;
import org.skybridge.sim.mavlink.MavlinkRig;
import org.skybridge.sim.mavlink.Station;

/**
 * Bytes for the decoder and the router of a whole gateway, on a serial line and on a UDP port. Whatever they are, only frames
 * with a check sum leave, and two other links go on carrying a vehicle's commands.
 *
 * <p>The input is records of a control byte, a length and that many bytes. The control byte chooses the station, a pause,
 * and whether the bytes are sent raw or as the sender, id and payload of a frame with a right check sum.
 */
@SuppressWarnings("ByteBufferBackingArray") // Each buffer wraps a whole array.
final class MavlinkTarget implements Target {
    private static final String FC = "serial:/dev/fc";
    private static final String LINE = "serial:/dev/line";
    private static final String PORT = "udp-listen://127.0.0.1:14550";
    private static final String GCS = "udp://127.0.0.1:14540";
    private static final int SEALED = 4;
    private static final int FRAME_HEAD = 4;

    @Override
    public void accept(byte[] input) {
        MavlinkRig rig = new MavlinkRig(1);
        Station vehicle = rig.station(FC, 1, 1, true);
        Station ground = rig.station(GCS, 255, 190, false);
        List<Station> strangers =
                List.of(rig.station(LINE, 0, 0, false), rig.station(PORT, 0, 0, false), rig.station(PORT, 0, 0, false));
        rig.apply(
                MavlinkRig.link("fc", FC, ""),
                MavlinkRig.link("gcs", GCS, ""),
                MavlinkRig.link("line", LINE + "?pace=9600", ", group: g"),
                MavlinkRig.link("port", PORT, ", dedup: 100ms, sniffer: 9"));
        vehicle.beating();
        rig.run(1000);
        ground.heartbeat();
        for (ByteBuffer records = ByteBuffer.wrap(input); records.remaining() > 2; ) {
            int control = records.get() & 0xFF;
            byte[] bytes = new byte[Math.min(1 + (records.get() & 0xFF), records.remaining())];
            records.get(bytes);
            strangers
                    .get((control & 3) % 3)
                    .send((control & SEALED) != 0 && bytes.length > FRAME_HEAD ? seal(bytes, control) : bytes);
            rig.run(control >> 5 == 7 ? 1100 : 1 + (control >> 5));
        }
        rig.run(100);
        vehicle.arrivals.clear();
        byte[] command = ground.frame(Station.COMMAND_LONG, 1, vehicle.address);
        ground.send(command);
        rig.run(50);
        require(
                vehicle.arrivals.stream().anyMatch(arrival -> arrival.frame().equals(ByteBuffer.wrap(command))),
                "the command was lost");
        require(
                ground.arrivals.stream()
                        .allMatch(arrival -> Frames.seed(arrival.frame().array(), 0) != Frames.NO_SEED),
                "noise was forwarded");
        require(rig.gateway.errors().isEmpty(), String.valueOf(rig.gateway.errors()));
        require(rig.gateway.close() == 0, "buffers were not given back");
    }

    private static byte[] seal(byte[] bytes, int sequence) {
        ByteBuffer head = ByteBuffer.wrap(bytes);
        int id = head.getChar(2);
        MessageLayout layout = MessageLayout.builtIn(id);
        ByteBuffer out = Frames.begin(
                        ByteBuffer.allocate(Frames.MAX_BYTES).order(ByteOrder.LITTLE_ENDIAN),
                        sequence,
                        head.getChar(0),
                        id)
                .put(bytes, FRAME_HEAD, bytes.length - FRAME_HEAD);
        return Arrays.copyOf(
                out.array(),
                Frames.finish(out, layout == null ? 7 : layout.seed()).limit());
    }

    @Override
    public List<byte[]> seeds() {
        List<byte[]> seeds = new ArrayList<>();
        for (int id : new int[] {0, 2, 22, 30, 76, 77, 147, 266, 54_321}) {
            ByteArrayOutputStream seed = new ByteArrayOutputStream();
            for (int station = 0; station < 3; station++) {
                byte[] parts = new byte[40];
                Arrays.fill(parts, (byte) 1);
                ByteBuffer.wrap(parts).putChar((char) (0x101 + (station << 8))).putChar((char) id);
                for (byte[] bytes : List.of(parts, seal(parts, 0))) {
                    seed.write(station | (bytes == parts ? SEALED : 0xE0));
                    seed.write(bytes.length - 1);
                    seed.writeBytes(bytes);
                }
            }
            seeds.add(seed.toByteArray());
        }
        return seeds;
    }
}
