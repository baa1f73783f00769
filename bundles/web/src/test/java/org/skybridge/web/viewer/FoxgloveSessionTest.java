package org.skybridge.web.viewer;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.web.viewer.SessionRig.INT32;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Service;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.ServiceInfo;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.FakeHandover;
import org.skybridge.web.foxglove.FoxgloveSession;

public class FoxgloveSessionTest {
    private static final String TEXT = "std_msgs/msg/String";

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    private final SessionRig rig =
            new SessionRig((table, feeds) -> new FoxgloveSession(table, feeds, name -> name.startsWith("/cmd")));

    private Publisher watched(int id, String topic, String type) {
        Publisher publisher = rig.advertise("a", 0, topic, type);
        rig.tick();
        rig.subscribe(id, topic);
        return publisher;
    }

    private static byte[] text(int bytes) {
        byte[] body = new byte[bytes];
        Bytes.littleEndian(body).putInt(bytes - 4);
        return body;
    }

    private static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    @Test
    public void aViewerThatKeepsUpGetsEverySampleInTheOrderOfTime() {
        List<Publisher> publishers = List.of(watched(0, "/a", INT32), watched(1, "/b", INT32), watched(2, "/c", INT32));
        SplittableRandom random = new SplittableRandom(2);
        int[] published = new int[3];
        for (int tick = 0; tick < 50; tick++) {
            for (int left = random.nextInt(600); left > 0; left--) {
                int topic = random.nextInt(3);
                rig.nowNs += 80_000;
                rig.publish(publishers.get(topic), published[topic]++);
            }
            rig.tick();
        }
        for (int topic = 0; topic < 3; topic++) {
            assertEquals(range(0, published[topic]), rig.numbers(topic));
        }
        for (int i = 0; i < rig.data.size(); i++) {
            long lagNs = rig.data.get(i).timeNs() - rig.toldNs.get(i);
            assertTrue("sample " + i + " is " + lagNs + " ns after the time told", lagNs >= 0 && lagNs < 1_100_000);
        }
        assertEquals(0, rig.feeds.tooSlow());
    }

    @Test
    public void framesOfEachLengthFormAreWhole() {
        Publisher publisher = watched(0, "/text", TEXT);
        List<Integer> sizes = List.of(108, 109, 110, 65_518, 65_519, 65_520, Sample.MAX_BYTES);
        for (int size : sizes) {
            rig.publish(publisher, text(size));
            rig.tick();
        }
        assertEquals(sizes, rig.data.stream().map(SessionRig.Data::bytes).toList());
    }

    @Test
    public void aSlowViewerGetsEachTopicsNewestInTurnsAndRingsStaySmall() {
        Publisher large = watched(0, "/large", TEXT);
        Publisher busy = watched(1, "/busy", INT32);
        Publisher rare = watched(2, "/rare", INT32);
        int published = 0;
        for (int tick = 0; tick < 200; tick++) {
            rig.publish(large, text(1 << 20));
            for (int i = 0; i < 50; i++) {
                rig.publish(busy, published++);
            }
            if (tick % 50 == 0) {
                rig.publish(rare, tick);
            }
            int before = rig.data.size();
            // Room for one sample, in every other tick.
            rig.tick(tick % 2);
            rig.data.subList(before, rig.data.size()).stream()
                    .filter(data -> data.subscription() != 2)
                    .forEach(data ->
                            assertTrue("" + data, rig.nowNs - data.timeNs() <= Feed.MAX_LAG_NS + Viewers.TICK_NS));
            assertTrue("" + rig.buffers.used, rig.buffers.used.get() < 10 << 20);
        }
        assertEquals(List.of(0, 50, 100, 150), rig.numbers(2));
        assertEquals(48, rig.numbers(0).size(), 1);
        assertEquals(48, rig.numbers(1).size(), 1);
        rig.tick(100 << 20);
        assertEquals("each sample is sent or counted", 200 + published + 4, rig.data.size() + rig.feeds.tooSlow());
        assertEquals(1, rig.textsWith("too_slow"));
    }

    @Test
    public void aChannelOutlivesItsDevice() {
        Publisher first = watched(7, "/a", INT32);
        rig.publish(first, 1);
        rig.tick();
        rig.registry.remove(first.id());
        rig.tick();
        assertEquals("no node is kept for it", List.of(), rig.registry.topics());
        rig.publish(rig.advertise("another key", 0, "/a", INT32), 2);
        rig.tick();
        assertEquals(List.of(1, 2), rig.numbers(7));
        assertEquals(1, rig.textsWith("advertise'"));
    }

    @Test
    public void anUpdateOfTheRegistryLosesAndRepeatsNothing() {
        Publisher before = watched(0, "/a", INT32);
        rig.publish(before, 0);
        rig.tick();
        rig.publish(before, 1);
        FakeHandover handover = new FakeHandover();
        rig.registry.leave(handover);
        rig.registry = new TopicRegistry(rig.buffers, () -> rig.nowNs);
        rig.registry.collect(handover);
        rig.tick();
        Publisher after = rig.advertise("a", 0, "/a", INT32);
        rig.publish(after, 2);
        rig.publish(after, 3);
        rig.tick();
        assertEquals(range(0, 4), rig.numbers(0));
    }

    @Test
    public void aSourceThatComesBackRepeatsNothing() {
        Publisher before = watched(0, "/a", INT32);
        rig.publish(before, 0);
        rig.tick();
        before.close();
        rig.tick();
        Publisher after = rig.advertise("a", 0, "/a", INT32);
        rig.tick();
        rig.publish(after, 1);
        rig.tick();
        assertEquals(range(0, 2), rig.numbers(0));
    }

    @Test
    public void aSubscriptionStartsWithTheNewestSampleOrThoseRetained() {
        Publisher plain = rig.advertise("a", 0, "/plain", INT32);
        Publisher durable =
                rig.registry.advertise(TopicId.fromLocal("/durable"), new TopicSpec(INT32, 0, new Qos(true, true, 3)));
        for (int i = 0; i < 5; i++) {
            rig.publish(plain, i);
            rig.publish(durable, i);
        }
        rig.tick();
        rig.subscribe(0, "/plain");
        rig.subscribe(1, "/durable");
        rig.tick();
        assertEquals(List.of(4), rig.numbers(0));
        assertEquals(List.of(2, 3, 4), rig.numbers(1));
    }

    @Test
    public void sourcesOfAnotherDomainOrTypeAreNotMixedIn() {
        Publisher first = watched(0, "/a", INT32);
        rig.publish(rig.advertise("b", 5, "/a", INT32), 5);
        rig.publish(rig.advertise("c", 0, "/a", "std_msgs/msg/Float32"), 6);
        rig.publish(rig.advertise("d", 0, "/a", INT32), 7);
        rig.tick();
        rig.registry.remove(first.id());
        rig.registry.remove(new TopicId("fc", "d", 0, "/a", 0));
        rig.tick();
        assertEquals(
                List.of("/a", "/domain_5/a", "/fc/c/a"),
                rig.table.all().stream().map(channel -> channel.name).toList());
        assertEquals(List.of(7), rig.numbers(0));
        assertEquals(0, rig.textsWith("unadvertise"));
    }

    @Test
    public void domainsShowInNamesOnlyOnceTwoHaveTheSameTopic() {
        rig.advertise("a", 1, "/a", INT32);
        rig.tick();
        rig.subscribe(0, "/a");
        rig.publish(rig.advertise("b", 2, "/a", INT32), 2);
        rig.publish(rig.advertise("c", 0, "/a", INT32), 3);
        rig.tick();
        assertEquals(
                List.of("/domain_1/a", "/domain_2/a", "/a"),
                rig.table.all().stream().map(channel -> channel.name).toList());
        assertEquals(List.of(), rig.data);
    }

    @Test
    public void otherFirmwareReplacesTheChannelAndIsNeverMisread() throws IOException {
        Path ours = Files.createDirectories(scratch.getRoot().toPath().resolve("a/p/msg"));
        Path theirs = Files.createDirectories(scratch.getRoot().toPath().resolve("b/p/msg"));
        Files.writeString(ours.resolve("T.msg"), "int32 narrow\n");
        Files.writeString(theirs.resolve("T.msg"), "int64 wide\n");
        rig.types.load(List.of(ours), Map.of("fc", List.of(theirs)));
        Publisher publisher = watched(0, "/a", "p/msg/T");
        rig.publish(publisher, 1);
        rig.tick();
        rig.publish(publisher, new byte[30]);
        rig.tick();
        assertEquals(1, rig.feeds.wrongLayout());
        rig.publish(publisher, Bytes.le(2, 8));
        rig.tick();
        rig.subscribe(1, "/a");
        rig.tick();
        assertEquals(List.of(1), rig.numbers(0));
        assertEquals(List.of(2), rig.numbers(1));
        assertEquals(
                List.of(1L, 1L, 1L),
                Stream.of("narrow", "unadvertise", "wide").map(rig::textsWith).toList());
    }

    @Test
    public void aTopicWithNoDefinitionIsNamedAndAppearsWithOne() throws IOException {
        rig.publish(rig.advertise("a", 0, "/a", "p/msg/T"), 1);
        rig.tick();
        assertEquals(0, rig.textsWith("advertise"));
        assertEquals(1, rig.textsWith("no ROS definition of p/msg/T"));
        Path folder = Files.createDirectories(scratch.getRoot().toPath().resolve("p/msg"));
        Files.writeString(folder.resolve("T.msg"), "int32 a\n");
        rig.types.load(List.of(folder), Map.of());
        rig.tick();
        assertEquals(1, rig.textsWith("'schemaName':'p/msg/T'"));
    }

    @Test
    public void whatANetworkDeliversToTwoNodesIsSentAndCountedOnce() {
        TopicSpec spec = new TopicSpec(INT32, TopicSpec.VARIABLE, Qos.DEFAULT);
        List<Publisher> nodes = new ArrayList<>(List.of(watchedFromNetwork(spec)));
        SplittableRandom random = new SplittableRandom(4);
        int published = 0;
        for (int tick = 0; tick < 40; tick++) {
            if (tick == 5) {
                nodes.add(rig.registry.advertise(nodes.get(0).id().withInstance(1), spec));
            } else if (tick == 30) {
                nodes.remove(0);
            }
            for (int left = random.nextInt(200); left > 0; left--, published++) {
                Sample sample = new Sample().wrap(ByteBuffer.wrap(Bytes.le(published, 4)), 0, 4);
                sample.stamp(Sample.Encoding.CDR_LE, 77, published, rig.nowNs);
                nodes.forEach(node -> assertTrue(node.publish(sample)));
            }
            rig.tick();
        }
        assertEquals(range(0, published), rig.numbers(0));
        assertEquals(published, rig.table.named("/a").samples());
    }

    private Publisher watchedFromNetwork(TopicSpec spec) {
        Publisher publisher = rig.registry.advertise(new TopicId("ros", "", 0, "/a", 0), spec);
        rig.tick();
        rig.subscribe(0, "/a");
        return publisher;
    }

    @Test
    public void whatAViewerMayWriteIsOfferedOnceItsDefinitionComes() throws IOException {
        rig.readers = List.of(new Topic(0, "/cmd", "p/msg/T", Qos.DEFAULT));
        rig.served = List.of(new ServiceInfo("fc/a", new Service(0, "/cmd_call", "p/srv/S")));
        rig.tick();
        assertEquals(0, rig.textsWith("advertise"));

        Path folder = scratch.getRoot().toPath().resolve("p");
        Files.writeString(Files.createDirectories(folder.resolve("msg")).resolve("T.msg"), "int32 a\n");
        Path service = Files.createDirectories(folder.resolve("srv")).resolve("S.srv");
        for (String text : List.of("int32 first\n---\n", "int64 second\n---\n")) {
            Files.writeString(service, text);
            rig.types.load(List.of(folder), Map.of());
            rig.tick();
            rig.tick();
        }
        assertEquals(
                List.of(1L, 1L, 1L, 1L),
                Stream.of("'topic':'/cmd'", "int32 first", "unadvertiseServices", "int64 second")
                        .map(rig::textsWith)
                        .toList());
    }

    @Test
    public void aCallThatFailsIsAlsoToldAsAStatus() {
        rig.session.onBinary(Bytes.littleEndian(Bytes.hex("02 09000000 01000000 03000000 636472 00010000 00")), 1);
        rig.tick();
        assertEquals(1, rig.textsWith("serviceCallFailure"));
        assertEquals(1, rig.textsWith("'level':2,'message':'a call failed: no service has the id 9'"));
    }

    @Test
    public void mavlinkIsLeftOutWithItsOwnReason() {
        rig.advertise("1:1", 0, "mavlink/ATTITUDE", "mavlink/ATTITUDE");
        rig.tick();
        assertEquals(1, rig.textsWith("are not ROS messages"));
        assertEquals(0, rig.textsWith("--types"));
    }

    @Test
    public void onlyWritableTopicsAndWholeSamplesArePublished() {
        rig.send("{'op':'advertise','channels':["
                + "{'id':1,'topic':'/motors','encoding':'cdr','schemaName':'std_msgs/Int32'},"
                + "{'id':2,'topic':'/cmd_json','encoding':'json','schemaName':'std_msgs/Int32'},"
                + "{'id':3,'topic':'/cmd*','encoding':'cdr','schemaName':'std_msgs/Int32'},"
                + "{'id':4,'topic':'/cmd','encoding':'cdr','schemaName':'std_msgs/Int32'}]}");
        rig.tick();
        assertEquals(3, rig.textsWith("cannot publish"));
        TopicId node = TopicId.fromLocal("/cmd").withInstance(1);
        assertEquals(
                List.of(node), rig.registry.topics().stream().map(TopicInfo::id).toList());
        for (String bad : List.of(
                "01 01000000 00010000 07000000", "01 04000000 00010000 07", "01 04000000 00070000 07000000", "01 04")) {
            assertThrows(
                    bad, RefusedException.class, () -> rig.session.onBinary(Bytes.littleEndian(Bytes.hex(bad)), 5));
        }
        rig.session.onBinary(Bytes.littleEndian(Bytes.hex("01 04000000 00010000 07000000 0000")), 5);
        Sample sample = new Sample();
        assertTrue(rig.registry.subscribe(node, "test").take(sample));
        assertEquals(
                List.of(4, 5L, 1L),
                List.of(
                        sample.length(),
                        sample.receivedNs(),
                        rig.registry.topic(node).generation()));
        rig.session.close();
        assertFalse(rig.registry.topic(node).advertised());
    }

    @Test
    public void damagedMessagesAreRefusedAndNothingElse() {
        watched(0, "/a", INT32);
        List<String> texts = List.of(
                "{'op':'subscribe','subscriptions':[{'id':1,'channelId':1}]}",
                "{'op':'unsubscribe','subscriptionIds':[1,2.5e3]}",
                "{'op':'advertise','channels':[{'id':4,'topic':'/cmd','encoding':'cdr','schemaName':'std_msgs/String'}]}");
        List<byte[]> binaries = List.of(
                Bytes.hex("01 04000000 00010000 02000000 4100"),
                Bytes.hex("02 01000000 01000000 03000000 636472 00010000 00"));
        SplittableRandom random = new SplittableRandom(3);
        int refused = 0;
        for (int i = 0; i < 5000; i++) {
            try {
                if (random.nextBoolean()) {
                    StringBuilder text = new StringBuilder(texts.get(random.nextInt(3)));
                    text.setCharAt(random.nextInt(text.length()), "[]{}',:-19x ".charAt(random.nextInt(12)));
                    rig.send(text.substring(0, text.length() - random.nextInt(4) / 3 * random.nextInt(text.length())));
                } else {
                    byte[] bytes = binaries.get(random.nextInt(2)).clone();
                    bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
                    rig.session.onBinary(
                            ByteBuffer.wrap(bytes, 0, random.nextInt(bytes.length + 1))
                                    .order(ByteOrder.LITTLE_ENDIAN),
                            1);
                }
            } catch (RefusedException e) {
                refused++;
            }
            if (i % 50 == 0) {
                rig.tick();
            }
        }
        assertTrue("" + refused, refused > 1000 && refused < 5000);
        assertThrows(RefusedException.class, () -> rig.send("{'a':" + "[".repeat(100_000)));
    }

    @Test
    public void aSampleAllocatesNothing() {
        Publisher publisher = watched(0, "/a", INT32);
        Sample sample = new Sample().wrap(ByteBuffer.allocate(4), 0, 4);
        Runnable thousand = () -> {
            for (int i = 0; i < 1000; i++) {
                publisher.publish(sample);
            }
            rig.out.clear();
            rig.batch.clear();
            rig.feeds.poll(rig.nowNs);
            rig.feeds.fill(rig.batch, 1 << 20, false, rig.nowNs);
            rig.batch.moveTo(rig.out, rig.session);
        };
        long bytes = Allocation.bytesPerRun(10, thousand);
        assertEquals(1000 * 23, rig.out.size());
        assertTrue(bytes + " bytes", bytes < 500);
    }
}
