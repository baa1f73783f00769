package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.Test;
import org.skybridge.api.topic.RosNames;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsPeer.Endpoint;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.Loopback;
import org.skybridge.testkit.Pty;
import org.skybridge.testkit.Transcript;
import org.skybridge.testkit.XrceWire;

/** PX4's captured traffic on real wires, with both DDS vendors reading and writing, best effort and reliably. */
public class FirmwareIT extends WithRos {
    private static final String COMMAND = "/fmu/in/vehicle_command";
    private static final int IN_FLIGHT = 40;
    private static final Pattern CREATED =
            Pattern.compile("rt(/fmu/\\w+/\\w+)\0.*?(px4_msgs::msg::dds_::\\w+)", Pattern.DOTALL);

    /** A topic of the capture, by the id that its topic object shares with its writer or reader. */
    private record Declared(int id, String name, String type) {}

    private record Reading(String label, Endpoint reader, List<String> expected) {}

    @Test
    public void theUdpCapture() throws IOException {
        replayOnUdp("firmware-udp.txt", 1337);
    }

    @Test
    public void theCommandCapture() throws IOException {
        replayOnUdp("firmware-command-udp.txt", 2000);
    }

    @Test
    public void theSerialCapture() throws IOException {
        List<byte[]> messages = new ArrayList<>();
        byte[] stream = Bytes.join(captured("firmware-serial.txt", true).toArray(byte[][]::new));
        new SerialFrames(new ByteArrayInputStream(stream)).forEach(messages::add);
        Pty pty = new Pty();
        XrceDevice device = rig.own(XrceDevice.onSerial(rig.threads, pty));
        serve("serial:" + pty.path() + "?baud=921600");
        replay(device, messages, 1353);
    }

    private void replayOnUdp(String capture, int leastSamples) throws IOException {
        int port = Loopback.freeUdpPort();
        serve("udp-listen://127.0.0.1:" + port);
        replay(rig.own(XrceDevice.onUdp(rig.threads, port)), captured(capture, true), leastSamples);
    }

    private void replay(XrceDevice device, List<byte[]> messages, int leastSamples) {
        List<Declared> topics = declared(messages);
        Declared command = topics.stream()
                .filter(topic -> topic.name().equals(COMMAND))
                .findFirst()
                .orElseThrow();
        Map<Integer, List<String>> written = new HashMap<>();
        List<Reading> readings = new ArrayList<>();
        List<Endpoint> commanders = new ArrayList<>();
        for (DdsVendor vendor : DdsVendor.values()) {
            DdsPeer peer = rig.own(DdsPeer.start(vendor, domain));
            for (boolean reliable : List.of(false, true)) {
                commanders.add(peer.writer(COMMAND, command.type(), policy(reliable)));
                for (Declared topic : topics) {
                    if (topic.name().startsWith("/fmu/out/")) {
                        readings.add(new Reading(
                                vendor + (reliable ? " reliable " : " best effort ") + topic.name(),
                                peer.reader(topic.name(), topic.type(), policy(reliable)),
                                written.computeIfAbsent(topic.id(), id -> new ArrayList<>())));
                    }
                }
            }
        }
        assertEquals(27, written.size());
        awaitKnownToGateway(commanders.size(), readings.size());

        int count = 0;
        for (byte[] message : messages) {
            List<XrceWire.Part> parts = XrceWire.parts(message);
            List<XrceWire.Part> samples =
                    parts.stream().filter(XrceWire.Part::isSample).toList();
            for (XrceWire.Part sample : samples) {
                if (count++ == 0) {
                    readings.forEach(reading -> reading.reader().awaitMatches(1));
                } else if (count % IN_FLIGHT == 0 && sample.equals(samples.get(0))) {
                    awaitDelivery(readings);
                }
                written.get(sample.object() >> 4).add(HexFormat.of().formatHex(sample.content()));
            }
            // The captured acknowledgements count the Agent's messages; the device makes its own.
            if (parts.get(0).id() != XrceWire.ACKNACK) {
                device.play(message);
            }
        }
        assertTrue("only " + count + " samples", count >= leastSamples);
        awaitDelivery(readings);
        for (Reading reading : readings) {
            expired.assertRestArrived(
                    reading.label(), reading.expected(), hex(reading.reader().samples()));
        }
        command(commanders, device.samples((command.id() << 4) | XrceWire.READER));
    }

    /** Each writer sends the commands that armed and disarmed the captured vehicle. */
    private void command(List<Endpoint> commanders, List<byte[]> received) {
        List<byte[]> commands = captured("firmware-command-udp.txt", false).stream()
                .flatMap(message -> XrceWire.parts(message).stream())
                .filter(XrceWire.Part::isSample)
                .map(XrceWire.Part::content)
                .toList();
        assertEquals(2, commands.size());
        List<byte[]> sent = new ArrayList<>();
        for (Endpoint commander : commanders) {
            commands.forEach(commander.awaitMatches(1)::write);
            sent.addAll(commands);
            await(sent.size() + " commands", () -> expired.accountFor(sent.size() - received.size()));
        }
        expired.assertRestArrived("the commands", hex(sent), hex(received));
    }

    private void awaitDelivery(List<Reading> readings) {
        for (Reading reading : readings) {
            int count = reading.expected().size();
            await(
                    count + " samples at " + reading.label(),
                    () -> expired.accountFor(count - reading.reader().sampleCount()));
        }
    }

    private static List<Declared> declared(List<byte[]> messages) {
        Set<Declared> topics = new LinkedHashSet<>();
        for (byte[] message : messages) {
            for (XrceWire.Part part : XrceWire.parts(message)) {
                Matcher names = CREATED.matcher(new String(part.payload(), StandardCharsets.ISO_8859_1));
                if (part.id() == XrceWire.CREATE && (part.object() & 15) == XrceWire.TOPIC && names.find()) {
                    topics.add(new Declared(part.object() >> 4, names.group(1), RosNames.typeFromDds(names.group(2))));
                }
            }
        }
        return List.copyOf(topics);
    }

    private static List<byte[]> captured(String capture, boolean fromDevice) {
        return Transcript.read("xrce/" + capture).stream()
                .filter(line -> line.fromDevice() == fromDevice)
                .map(Transcript.Line::bytes)
                .toList();
    }

    private static List<String> hex(List<byte[]> samples) {
        return List.copyOf(samples).stream().map(HexFormat.of()::formatHex).toList();
    }
}
