package org.skybridge.xrce.agent;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.testkit.Bytes.hex;
import static org.skybridge.xrce.agent.AgentRig.MS;
import static org.skybridge.xrce.agent.AgentRig.SECOND;
import static org.skybridge.xrce.agent.ScriptedDevice.acknack;
import static org.skybridge.xrce.agent.ScriptedDevice.write;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.Test;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Sample;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.FakeExchange;
import org.skybridge.testkit.Transcript;
import org.skybridge.testkit.XrceWire;
import org.skybridge.xrce.wire.Xrce;

public class StreamTest {
    private final AgentRig rig = new AgentRig();
    private final ScriptedDevice device = rig.readyDevice("a:1");
    private final FakeExchange.FakeInlet inlet = rig.last().writers.get(0);

    /** Has the usual reader and a second one read from this stream. */
    private Sink secondReader(int stream) {
        assertEquals(0, device.create(0x26, 4, ScriptedDevice.endpoint("data_reader", "", ""), 0x14));
        device.read(stream).read(0x26, stream, 0xFFFF, 0, 0);
        return rig.last().readers.get(1).sink();
    }

    @Test
    public void aTurnsSamplesShareAMessageBehindTheControlReplies() {
        Sink second = secondReader(1);
        rig.offer(new byte[49]);
        second.offer(XrceWire.sample(new byte[3]), rig.link.nowNs() + 500 * MS);
        device.send(ScriptedDevice.PING);
        assertEquals(Xrce.INFO, XrceWire.parts(device.peer.sent.remove()).get(0).id());
        assertEquals(1, device.peer.sent.size());
        assertEquals(
                List.of(49, 3),
                device.take(Xrce.DATA).stream()
                        .map(part -> part.content().length)
                        .toList());
    }

    @Test
    public void oneReadersSamplesTravelInSeparateMessages() {
        for (int stream : new int[] {1, 0x80}) {
            device.read(stream);
            for (int i = 0; i < 3; i++) {
                assertTrue(rig.offer(new byte[4]));
            }
            rig.link.endTurn();
            assertEquals(
                    List.of(1, 1, 1),
                    device.peer.sent.stream()
                            .map(message -> XrceWire.parts(message).size())
                            .toList());
        }
    }

    @Test
    public void aSampleThatIsNearlyTooOldSharesNoMessageWithAFreshOne() {
        Sink second = secondReader(1);
        second.offer(XrceWire.sample(new byte[4]), rig.link.nowNs() + MS);
        rig.offer(new byte[4]);
        rig.link.endTurn();
        assertEquals(2, device.peer.sent.size());
    }

    @Test
    public void eachSampleOfAMessageThatTheLinkCannotSendIsReported() {
        device.read(1).peer.fails = true;
        rig.offer(new byte[4]);
        rig.offer(new byte[4]);
        rig.link.endTurn();
        assertEquals(List.of("/a not_sent 1", "/a not_sent 1"), rig.link.exchange.drops);
    }

    @Test
    public void nothingFollowsAServicesReplyInItsMessage() {
        assertEquals(
                0,
                device.create(
                        0x17, 4, "<dds><requester service_name='s' request_type='a' reply_type='b'/></dds>", 0x11));
        device.reliably(XrceWire.submessage(8, 1, XrceWire.request(0x17), hex("80000001 ffff000000000000")));
        for (int i = 0; i < 2; i++) {
            device.reliably(XrceWire.submessage(7, 1, XrceWire.request(0x17), new byte[4]));
        }
        device.peer.sent.clear();
        rig.last().clients.get(0).calls.forEach(call -> call.caller().onReply(call.request()));
        rig.link.endTurn();
        assertEquals(
                List.of(1, 1),
                device.peer.sent.stream()
                        .map(sent -> XrceWire.parts(sent).size())
                        .toList());
    }

    @Test
    public void samplesWaitForRoomButRepliesDoNot() {
        device.read(1).peer.room = 0;
        assertFalse(rig.offer(new byte[8]));
        device.send(ScriptedDevice.timestamp(SECOND));
        assertEquals(1, device.take(Xrce.TIMESTAMP_REPLY).size());
    }

    @Test
    public void whatADeviceCannotReadIsDroppedAndCounted() {
        device.read(1);
        assertTrue(rig.offer(new byte[497]));
        assertTrue(
                rig.sink().offer(XrceWire.sample(new byte[4]).stamp(Sample.Encoding.CDR_BE, 0, 0, 0), Long.MAX_VALUE));
        assertTrue(rig.offer(new byte[496]));
        assertEquals(1, device.take(Xrce.DATA).size());
        device.read(0x80);
        assertTrue(rig.offer(new byte[127_993]));
        assertTrue(rig.offer(new byte[1992]));
        assertEquals(3, device.take(Xrce.FRAGMENT).size());
        assertEquals(
                Map.of("oversize_best_effort", 1L, "oversize_reliable", 1L, "big_endian", 1L),
                rig.link.health.dropped());
        assertEquals(List.of("oversize_sample"), rig.link.health.codes());
    }

    @Test
    public void aFullWindowRefusesSamplesAndResumesWhenItOpens() {
        device.read(0x80);
        for (int i = 0; i < 4; i++) {
            assertTrue(rig.offer(new byte[400]));
        }
        assertFalse(rig.offer(new byte[400]));
        assertEquals(4, device.take(Xrce.DATA).size());
        device.send(acknack(device.nextFromAgent + 9, 0));
        assertEquals(0, rig.link.exchange.resumes);
        device.send(acknack(device.nextFromAgent + 1, 0));
        assertEquals(1, rig.link.exchange.resumes);
        assertTrue(rig.offer(new byte[400]));
    }

    @Test
    public void anExpiredSampleIsResentWithoutItsContent() {
        Sink second = secondReader(0x80);
        rig.offer(hex("aaaaaa"));
        second.offer(XrceWire.sample(hex("bb")), rig.link.nowNs() + 2 * SECOND);
        rig.link.advance(SECOND);
        assertFalse(device.take(Xrce.HEARTBEAT).isEmpty());
        device.send(acknack(device.nextFromAgent, 1));
        assertEquals(
                List.of("000a0026bb"),
                device.take(Xrce.DATA).stream().map(XrceWire.Part::hex).toList());
        rig.link.advance(2 * SECOND);
        device.peer.sent.clear();
        device.send(acknack(device.nextFromAgent, 1));
        assertEquals(
                List.of("00000000"),
                device.take(Xrce.DATA).stream().map(XrceWire.Part::hex).toList());
        assertEquals(Map.of("expired_in_stream", 2L), rig.link.health.dropped());
    }

    @Test
    public void aSampleBehindAGapKeepsItsReceiveTime() {
        long earlyNs = rig.link.nowNs();
        device.send(write(0x80, device.nextReliable + 1, hex("02")));
        assertEquals("0600000180", device.take(Xrce.ACKNACK).get(0).hex());
        rig.link.advance(SECOND);
        device.send(write(0x80, device.nextReliable, hex("01")));
        device.send(write(0x80, device.nextReliable, hex("01")));
        assertEquals(
                List.of(earlyNs + SECOND, earlyNs),
                inlet.samples.stream().map(Sample::receivedNs).toList());
    }

    @Test
    public void aLostLastMessageIsAskedForOnceAndThenWhenTheDeviceSpeaks() {
        device.send(write(0x80, device.nextReliable, hex("01")));
        device.peer.sent.clear();
        rig.link.advance(20 * SECOND);
        assertEquals(
                List.of("0700000180"),
                device.take(Xrce.ACKNACK).stream().map(XrceWire.Part::hex).toList());
        device.send(ScriptedDevice.PING);
        assertEquals(1, device.take(Xrce.ACKNACK).size());
    }

    @Test
    public void aHeartbeatSkipsWhatTheSenderNoLongerHas() {
        device.send(write(0x80, 8, hex("01")));
        device.send(hex("81000000 0b010500 0800 0800 80"));
        assertEquals(1, inlet.count);
        assertEquals(Map.of("lost_on_wire", 2L), rig.link.health.dropped());
    }

    @Test
    public void bestEffortTakesOnlyNewerMessagesAcrossTheWrapAndAfterAnOutage() {
        for (int sequence : new int[] {30_000, 60_000, 65_535, 0, 65_534, 0, 1}) {
            device.send(write(1, sequence, hex("01")));
        }
        assertEquals(5, inlet.count);
        rig.link.advance(40 * SECOND);
        device.send(write(1, 40_000, hex("01")));
        assertEquals(6, inlet.count);
    }

    @Test
    public void resetStartsTheStreamsAgain() {
        device.send(write(1, 50, hex("01")));
        device.send(hex("81000000 0c010000"));
        device.send(write(1, 0, hex("02")));
        device.send(write(0x80, 0, hex("03")));
        assertEquals(3, inlet.count);
    }

    @Test
    public void theLargestSampleArrivesInFragmentsAndItsBufferGoesBack() {
        byte[] large = new byte[Sample.MAX_BYTES];
        new Random(1).nextBytes(large);
        byte[] whole = XrceWire.submessage(7, 1, XrceWire.request(0x15), large);
        for (int at = 0; at < whole.length; at += 500) {
            int end = Math.min(at + 500, whole.length);
            device.reliably(XrceWire.submessage(13, end == whole.length ? 3 : 1, Arrays.copyOfRange(whole, at, end)));
        }
        assertArrayEquals(large, inlet.samples.get(0).toBytes());
        rig.link.advance(11 * SECOND);
        assertTrue(rig.link.buffers.used.get() < 16_000);
    }

    @Test
    public void deliveryLimitsHold() {
        device.read(1, 1, 0, 0);
        assertEquals(List.of(true, false), List.of(rig.offer(hex("01")), rig.offer(hex("02"))));
        device.read(1, 0xFFFF, 5, 100);
        assertEquals(List.of(true, false), List.of(rig.offer(new byte[50]), rig.offer(new byte[50])));
        long resumes = rig.link.exchange.resumes;
        rig.link.advance(500 * MS);
        assertEquals(resumes + 1, rig.link.exchange.resumes);
        assertTrue(rig.offer(new byte[50]));
        rig.link.advance(6 * SECOND);
        assertEquals(List.of(), rig.last().readers);
        device.read(1).read(1, 0, 0, 0);
        assertEquals(List.of(), rig.last().readers);
    }

    @Test
    public void samplesAllocateNothingEitherWay() {
        inlet.keeps = false;
        device.peer.keeps = false;
        Sample sample = XrceWire.sample(new byte[64]);
        for (int stream : new int[] {1, 0x80}) {
            device.read(stream);
            Sink sink = rig.sink();
            ByteBuffer up = ByteBuffer.wrap(write(stream, 0, new byte[64])).order(ByteOrder.LITTLE_ENDIAN);
            ByteBuffer ack = ByteBuffer.wrap(acknack(0, 0)).order(ByteOrder.LITTLE_ENDIAN);
            int[] next = {stream == 1 ? 0 : device.nextReliable, device.nextFromAgent};
            long before = inlet.count;
            assertEquals(0, Allocation.bytesPerRun(20_000, () -> {
                rig.engine.onFrame(device.peer, up.putShort(2, (short) next[0]++), rig.link.nowNs());
                assertTrue(sink.offer(sample, Long.MAX_VALUE));
                rig.link.advance(1000);
                rig.engine.onFrame(device.peer, ack.putShort(8, (short) ++next[1]), rig.link.nowNs());
            }));
            assertEquals(before + 80_000, inlet.count);
        }
    }

    @Test
    public void mutatedMessagesThrowNothingLeakNothingAndDisturbNoOtherSession() {
        for (String capture : List.of("create-xml-udp", "create-bin-reuse-udp", "fragments-udp", "services-udp")) {
            List<Transcript.Line> lines = Transcript.read("xrce/" + capture + ".txt");
            for (int seed = 0; seed < 300; seed++) {
                Random random = new Random(seed);
                ScriptedDevice noisy = rig.device("b:1");
                try {
                    lines.stream()
                            .filter(Transcript.Line::fromDevice)
                            .forEach(line -> noisy.send(mutate(line.bytes(), random)));
                } catch (RuntimeException e) {
                    throw new AssertionError(capture + ", seed " + seed, e);
                }
                noisy.hello(9).send(ScriptedDevice.GOODBYE);
            }
        }
        device.send(write(0x80, device.nextReliable, hex("01")));
        assertEquals(1, inlet.count);
        assertTrue(rig.link.health.dropped().containsKey("malformed_message"));
        rig.engine.close();
        assertEquals(0, rig.link.buffers.used.get());
    }

    public static byte[] mutate(byte[] message, Random random) {
        while (random.nextInt(4) == 0) {
            message[random.nextInt(Math.min(message.length, random.nextBoolean() ? 24 : 512))] =
                    (byte) random.nextInt();
        }
        return random.nextInt(30) == 0 ? Arrays.copyOf(message, random.nextInt(message.length)) : message;
    }
}
