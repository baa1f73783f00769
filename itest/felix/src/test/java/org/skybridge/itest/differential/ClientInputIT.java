package org.skybridge.itest.differential;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;
import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.testkit.Bytes.le;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.Test;
import org.skybridge.itest.Rig;
import org.skybridge.testkit.ClientInput;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.Needs;
import org.skybridge.testkit.XrceWire;

/** Gives eProsima's client and its model the same disordered messages, and compares what they do. */
public class ClientInputIT {
    private static final int MESSAGES = 600;
    private static final int FRAGMENT_BYTES = 480;

    private final Random random = new Random(Long.getLong("skybridge.seed", 1));

    @Test
    public void theModelAcknowledgesAndDeliversAsTheClientDoes() throws Exception {
        try (Rig rig = new Rig()) {
            DatagramSocket agent = rig.own(new DatagramSocket(0, InetAddress.getLoopbackAddress()));
            agent.setSoTimeout(60_000);
            Xdev client = rig.own(new Xdev(rig.threads, Needs.peer("bin/xdev"), agent.getLocalPort()));
            List<Integer> real = new CopyOnWriteArrayList<>();
            int reader = client.expect((number, atNs) -> real.add(number)) << 4 | XrceWire.READER;
            rig.threads.start("agent", () -> {
                agent.connect(receive(agent).getSocketAddress());
                send(agent, XrceWire.message(0, 0, XrceWire.STATUS_AGENT, hex("0000 58524345 0100 010f 00")));
            });
            client.must("open");

            List<Integer> modelled = new ArrayList<>();
            List<byte[]> acknacks = new ArrayList<>();
            ClientInput model = new ClientInput(
                    0,
                    part -> {
                        if (part.isSample()) {
                            modelled.add(DdsPeer.numberOf(part.content()));
                        }
                    },
                    acknacks::add);
            List<byte[]> reliable = reliableMessages(reader);
            int first = 0;
            for (int step = 0; first < MESSAGES; step++) {
                int sequence = Math.max(0, first + random.nextInt(8) - 2);
                byte[] message = switch (random.nextInt(8)) {
                    case 0 -> XrceWire.message(0, 0, XrceWire.HEARTBEAT, le(first, 2), le(sequence, 2), hex("80"));
                    case 1 -> XrceWire.message(XrceWire.BEST_EFFORT, sequence, data(reader, 10_000 + step, 16));
                    default -> reliable.get(sequence);
                };
                model.receive(message);
                send(agent, message);
                for (byte[] acknack : acknacks) {
                    XrceWire.Part answer = nextAcknack(agent);
                    assertEquals(
                            "the ACKNACK of step " + step,
                            answer.hex(),
                            HexFormat.of().formatHex(acknack));
                    first = answer.u16(0);
                }
                acknacks.clear();
            }
            rig.threads.await("the client's samples", () -> real.size() >= modelled.size());
            assertEquals(real, modelled);
            assertTrue(modelled.size() > MESSAGES / 2);
        }
    }

    /** One sample in five takes two to four fragments. One message in ten is the gateway's filler for a gap. */
    private List<byte[]> reliableMessages(int reader) {
        List<byte[]> messages = new ArrayList<>();
        for (int number = 0; messages.size() < MESSAGES + 2 * ClientInput.SLOTS; number++) {
            if (random.nextInt(10) == 0) {
                messages.add(XrceWire.message(XrceWire.RELIABLE, messages.size(), hex("0d030800 0901ffff 00000000")));
            }
            if (random.nextInt(5) > 0) {
                messages.add(XrceWire.message(XrceWire.RELIABLE, messages.size(), data(reader, number, 32)));
                continue;
            }
            byte[] whole = data(reader, number, 600 + 400 * random.nextInt(4));
            for (int at = 0; at < whole.length; at += FRAGMENT_BYTES) {
                int end = Math.min(at + FRAGMENT_BYTES, whole.length);
                byte[] fragment = XrceWire.submessage(
                        XrceWire.FRAGMENT, end == whole.length ? 3 : 1, Arrays.copyOfRange(whole, at, end));
                messages.add(XrceWire.message(XrceWire.RELIABLE, messages.size(), fragment));
            }
        }
        return messages;
    }

    private static byte[] data(int reader, int number, int bytes) {
        return XrceWire.submessage(XrceWire.DATA, 1, XrceWire.request(reader), Command.body(number, bytes));
    }

    /** On a busy host the client may have asked for its session again. */
    private static XrceWire.Part nextAcknack(DatagramSocket agent) throws IOException {
        DatagramPacket packet = receive(agent);
        XrceWire.Part part = XrceWire.parts(Arrays.copyOf(packet.getData(), packet.getLength()))
                .get(0);
        return part.id() == XrceWire.CREATE_CLIENT ? nextAcknack(agent) : part;
    }

    private static DatagramPacket receive(DatagramSocket agent) throws IOException {
        DatagramPacket packet = new DatagramPacket(new byte[ClientInput.SLOT_BYTES], ClientInput.SLOT_BYTES);
        agent.receive(packet);
        return packet;
    }

    private static void send(DatagramSocket agent, byte[] message) throws IOException {
        agent.send(new DatagramPacket(message, message.length));
    }
}
