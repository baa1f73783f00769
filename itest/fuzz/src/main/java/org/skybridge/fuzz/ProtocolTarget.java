package org.skybridge.fuzz;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.skybridge.sim.machine.Wiring;
import org.skybridge.testkit.Pcap;
import org.skybridge.testkit.Transcript;

/** Plays a {@link Script} on a {@link Stage}. The three protocols differ in their seeds and in the coverage that counts. */
final class ProtocolTarget implements Target {
    static final List<String> XRCE_CAPTURES = List.of(
            "create-bin-reuse",
            "create-ref",
            "create-xml",
            "delete-session",
            "fragments",
            "keyed-session",
            "loss",
            "reconnect-same-key",
            "services");

    private static final List<String> ZENOH_CAPTURES = List.of(
            "client-session",
            "client-ros-keys",
            "client-write-filter",
            "client-pico-1.0.0",
            "client-to-peer",
            "peer-batch-fragment",
            "peer-pubsub",
            "peer-query-liveliness",
            "peer-transient-local");
    private static final List<String> RTPS_CAPTURES = List.of(
            "best-effort-cyclone-to-fastdds",
            "fragments-loss-cyclone-to-fastdds",
            "gap-fastdds-to-cyclone",
            "minimal-writer-to-cyclone",
            "reliable-loss-fastdds-to-cyclone",
            "service-fastdds",
            "transient-local-cyclone-to-fastdds");
    private static final int SEED_FRAMES = 32;

    private final Supplier<Stream<Script>> scripts;

    private ProtocolTarget(Supplier<Stream<Script>> scripts) {
        this.scripts = scripts;
    }

    static Target xrce() {
        return new ProtocolTarget(() -> XRCE_CAPTURES.stream()
                .flatMap(name -> Stream.of(
                        new Script().add(Script.Link.AGENT, 0, xrceFrames(name, true)),
                        new Script()
                                .with(Script.Link.DDS)
                                .with(Script.Link.ROUTER)
                                .add(Script.Link.AGENT, 0, xrceFrames(name, true)),
                        new Script().add(Script.Link.XRCE_CLIENT, 0, xrceFrames(name, false)))));
    }

    static Target zenoh() {
        return new ProtocolTarget(() -> ZENOH_CAPTURES.stream()
                .flatMap(name -> Stream.of(
                        new Script().with(Script.Link.DDS).add(Script.Link.ROUTER_BY_TCP, 0, batches(name, true)),
                        new Script()
                                .add(Script.Link.ROUTER, 0, batches("client-session", true))
                                .add(Script.Link.ROUTER, 1, batches(name, true)),
                        new Script().add(Script.Link.ZENOH_CLIENT, 0, batches(name, false)))));
    }

    static Target rtps() {
        return new ProtocolTarget(() -> RTPS_CAPTURES.stream()
                .map(name -> new Script()
                        .add(
                                Script.Link.AGENT,
                                0,
                                name.startsWith("service") ? xrceFrames("services", true) : List.of())
                        .add(Script.Link.DDS, 0, datagrams(name))));
    }

    @Override
    public void accept(byte[] input) {
        new Stage().play(Script.parse(input));
    }

    @Override
    public List<byte[]> seeds() {
        return scripts.get().map(Script::toBytes).toList();
    }

    static List<byte[]> xrceFrames(String name, boolean fromDevice) {
        return side("xrce/" + name + "-udp.txt", fromDevice).limit(SEED_FRAMES).toList();
    }

    private static Stream<byte[]> side(String file, boolean fromDevice) {
        return Transcript.read(file).stream()
                .filter(line -> line.fromDevice() == fromDevice)
                .map(Transcript.Line::bytes);
    }

    private static List<byte[]> batches(String name, boolean fromDevice) {
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        side("zenoh/tcp-" + name + ".txt", fromDevice).forEach(stream::writeBytes);
        List<byte[]> batches = new ArrayList<>();
        for (ByteBuffer in = Wiring.little(stream.toByteArray()); in.hasRemaining() && batches.size() < SEED_FRAMES; ) {
            byte[] batch = new byte[in.getChar()];
            in.get(batch);
            batches.add(batch);
        }
        return batches;
    }

    /** What both participants sent, without repeated announcements, and addressed to whoever reads it. */
    private static List<byte[]> datagrams(String name) {
        Map<ByteBuffer, byte[]> distinct = new LinkedHashMap<>();
        for (Pcap.Datagram datagram : Pcap.read("rtps/" + name + ".pcap")) {
            ByteBuffer in = datagram.bytes();
            byte[] bytes = Wiring.copy(in);
            int dataAt = 0;
            for (int at = 20; at + 16 <= bytes.length; at += 4 + in.getChar(at + 2)) {
                switch (bytes[at]) {
                    case 0x0E -> Arrays.fill(bytes, at + 4, at + 16, (byte) 0); // INFO_DST: the prefix
                    case 0x07, 0x08 -> Arrays.fill(bytes, at + 4, at + 8, (byte) 0); // HEARTBEAT, GAP: the reader
                    case 0x15, 0x16 -> { // DATA, DATA_FRAG: the reader
                        Arrays.fill(bytes, at + 8, at + 12, (byte) 0);
                        dataAt = dataAt == 0 ? at : dataAt;
                    }
                    default -> {}
                }
            }
            distinct.putIfAbsent(ByteBuffer.wrap(bytes, dataAt, Math.min(bytes.length - dataAt, 200)), bytes);
        }
        return distinct.values().stream().limit(2 * SEED_FRAMES).toList();
    }
}
