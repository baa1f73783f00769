package org.skybridge.dds.ros;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Network;
import org.skybridge.api.route.Outlet;
import org.skybridge.dds.fixture.FakeNetwork;
import org.skybridge.dds.fixture.Gateway;
import org.skybridge.dds.fixture.LoopbackNetwork;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.DdsPeer;
import org.skybridge.testkit.DdsService;
import org.skybridge.testkit.DdsVendor;
import org.skybridge.testkit.FakeReplies;
import org.skybridge.testkit.FakeRequests;

/** Services and the ROS graph against real Cyclone DDS and Fast DDS processes. */
@RunWith(Parameterized.class)
public class RealServiceTest {
    private static final String HASH = "RIHS01_" + "ab".repeat(32);
    private static final int LARGE = 100_000;

    @Parameterized.Parameter
    public DdsVendor vendor;

    private final List<DdsPeer> peers = new ArrayList<>();
    private DdsDomain domain;
    private LoopbackNetwork network;
    private Gateway gateway;
    private CallNetwork calls;
    private Service service;

    @Parameterized.Parameters(name = "{0}")
    public static Object[] vendors() {
        return DdsVendor.values();
    }

    @Before
    public void start() throws IOException {
        domain = DdsDomain.free();
        network = new LoopbackNetwork(domain.id);
        gateway = network.gateway;
        calls = gateway.link.exchange.network.calls();
        service = new Service(domain.id, "/ns/add", "pkg/srv/Add", new Service.Hashes("", HASH, HASH));
    }

    @After
    public void stop() throws IOException {
        network.close();
        peers.forEach(DdsPeer::close);
        domain.close();
        assertEquals(0, gateway.link.buffers.used.get());
    }

    private DdsPeer peer(DdsVendor of, String userData) {
        DdsPeer peer = DdsPeer.start(of, domain.id, userData);
        peers.add(peer);
        return peer;
    }

    private DdsVendor otherVendor() {
        return vendor == DdsVendor.CYCLONE ? DdsVendor.FAST_DDS : DdsVendor.CYCLONE;
    }

    private FakeRequests serve() {
        FakeRequests requests = new FakeRequests(service);
        Handle unused = calls.openServer(service, Mark.NONE, requests);
        return requests;
    }

    private static void echo(FakeRequests.Call call) {
        call.caller().onReply(call.request());
    }

    @Test
    public void callersOfBothVendorsEachGetTheirOwnRepliesOnALossyPath() {
        FakeRequests requests = serve();
        DdsPeer shared = peer(vendor, "");
        List<DdsService.Client> clients = List.of(
                new DdsService.Client(shared, service).listen(),
                new DdsService.Client(shared, service).listen(),
                new DdsService.Client(peer(otherVendor(), ""), service).listen());
        network.until("matches", () -> clients.stream().allMatch(client -> client.servers() == 1));
        for (int i = 0; i < 30; i++) {
            clients.get(i % 3).call(DdsPeer.numbered(i, i == 0 ? LARGE : 12));
        }
        network.until("requests", () -> requests.calls.size() == 30);
        network.loss = 0.1;
        for (int i = 29; i >= 0; i--) {
            echo(requests.calls.get(i));
            network.turn();
        }
        network.until("replies", () -> clients.stream().allMatch(client -> client.replies.size() == 10));
        for (int i = 0; i < 30; i++) {
            assertArrayEquals(
                    DdsPeer.numbered(i, i == 0 ? LARGE : 12),
                    clients.get(i % 3).replies.get(i / 3 + 1L));
        }
        assertEquals(10, clients.get(2).repliesSeen());
    }

    @Test
    public void aReplyWaitsForTheClientsReader() {
        FakeRequests requests = serve();
        DdsService.Client client = new DdsService.Client(peer(vendor, ""), service);
        network.until("a match", () -> client.servers() == 1);
        client.call(DdsPeer.numbered(1, 8));
        client.call(DdsPeer.numbered(2, 8));
        network.until("requests", () -> requests.calls.size() == 2);
        echo(requests.calls.get(0));
        network.leap(5 * Rtps.SECOND_NS);
        network.until("the first to be given up", () -> gateway.dropped("no_reply_reader") == 1);
        echo(requests.calls.get(1));
        client.listen();
        network.until("the reply", () -> !client.replies.isEmpty());
        assertEquals(Set.of(2L), client.replies.keySet());
    }

    @Test
    public void aCallGoesToOneServerAndItsReplyComesBack() {
        DdsService.Server first = new DdsService.Server(peer(vendor, ""), service, request -> request);
        FakeReplies replies = new FakeReplies(service, 1, null);
        CallNetwork.Client client = calls.openClient(service, replies);
        network.until("room", () -> client.offer(100, Gateway.sample(DdsPeer.numbered(0, LARGE)), Long.MAX_VALUE));
        assertEquals(List.of(new Service(domain.id, "/ns/add", "pkg/srv/Add")), gateway.link.exchange.servers);

        DdsService.Server second = new DdsService.Server(peer(otherVendor(), ""), service, request -> request);
        network.until("the second", () -> second.clients() == 1 && gateway.link.exchange.servers.size() == 2);
        for (int i = 1; i < 10; i++) {
            int number = i;
            network.until(
                    "room",
                    () -> client.offer(100 + number, Gateway.sample(DdsPeer.numbered(number, 8)), Long.MAX_VALUE));
        }
        network.until("replies", () -> replies.replies.size() == 10);
        assertEquals(10, first.requests.size());

        peers.get(0).leave();
        network.until("the goodbye", () -> gateway.link.exchange.servers.size() == 1);
        network.until("room", () -> client.offer(110, Gateway.sample(DdsPeer.numbered(10, 8)), Long.MAX_VALUE));
        network.until("the last reply", () -> replies.replies.size() == 11);
        assertEquals(
                List.of(10), second.requests.stream().map(DdsPeer::numberOf).toList());
        for (FakeReplies.Reply reply : replies.replies) {
            int number = (int) reply.call() - 100;
            assertArrayEquals(
                    DdsPeer.numbered(number, number == 0 ? LARGE : 8),
                    reply.sample().toBytes());
        }
    }

    @Test
    public void callsPassToTheSecondServerWhenTheFirstCrashesAndNoneRunsTwice() {
        DdsService.Server first = new DdsService.Server(peer(vendor, ""), service, request -> request);
        FakeReplies replies = new FakeReplies(service, 1, null);
        CallNetwork.Client client = calls.openClient(service, replies);
        network.until("room", () -> client.offer(0, Gateway.sample(DdsPeer.numbered(0, 8)), Long.MAX_VALUE));
        DdsService.Server second = new DdsService.Server(peer(vendor, ""), service, request -> request);
        network.until("the second", () -> second.clients() == 1 && gateway.link.exchange.servers.size() == 2);
        network.until("the reply", () -> replies.replies.size() == 1);
        peers.get(0).kill();
        network.leap(100 * Rtps.MILLISECOND_NS);

        network.until("room", () -> client.offer(1, Gateway.sample(DdsPeer.numbered(1, 8)), Long.MAX_VALUE));
        assertEquals("its lease has not ended", 2, gateway.link.exchange.servers.size());
        network.until("the reply", () -> replies.replies.size() == 2);
        assertEquals(List.of(0), first.requests.stream().map(DdsPeer::numberOf).toList());
        assertEquals(List.of(1), second.requests.stream().map(DdsPeer::numberOf).toList());
    }

    @Test
    public void aRequestThatExpiresInTransitIsNotSentAgain() {
        DdsService.Server server = new DdsService.Server(peer(vendor, ""), service, request -> request);
        FakeReplies replies = new FakeReplies(service, 1, null);
        CallNetwork.Client client = calls.openClient(service, replies);
        network.until("room", () -> client.offer(0, Gateway.sample(DdsPeer.numbered(0, 8)), Long.MAX_VALUE));
        network.until("a reply", () -> replies.replies.size() == 1);
        network.loss = 1;
        client.offer(1, Gateway.sample(DdsPeer.numbered(1, 8)), gateway.nowNs() + 1);
        network.turn();
        network.loss = 0;
        client.offer(2, Gateway.sample(DdsPeer.numbered(2, 8)), Long.MAX_VALUE);
        network.until("a reply", () -> replies.replies.size() == 2);
        assertEquals(
                List.of(0, 2), server.requests.stream().map(DdsPeer::numberOf).toList());
    }

    @Test
    public void eachReaderGetsTheGraphInItsOwnForm() {
        Network topics = gateway.link.exchange.network;
        Outlet outlet = gateway.outlet("/up", Gateway.RELIABLE);
        topics.nameNodes(outlet, Set.of("/talker"));
        Handle server = calls.openServer(service, Mark.NONE, new FakeRequests(service));
        topics.nameNodes(server, Set.of("/uav1/px4"));
        Handle idle = topics.showNode(domain.id, "/idle");
        topics.showNode(domain.id, "/idle").close();

        DdsPeer.Policy policy = DdsPeer.Policy.RELIABLE.transientLocal();
        DdsPeer.Endpoint bare = peer(vendor, "").reader(GraphPublisher.TOPIC, GraphPublisher.TYPE, policy);
        network.until("a match", () -> bare.sampleCount() == 1);
        DdsPeer.Endpoint humble = peer(vendor, "enclave=/;").reader(GraphPublisher.TOPIC, GraphPublisher.TYPE, policy);
        DdsPeer.Endpoint jazzy =
                peer(vendor, "enclave=/;").reader(GraphPublisher.TOPIC, GraphPublisher.TYPE, policy.typeHash(HASH));
        network.until("the graph", () -> humble.sampleCount() > 0 && jazzy.sampleCount() > 0);
        List<String> all = List.of("/ idle [] []", "/ talker [] [103]", "/uav1 px4 [304] [203]");
        assertEquals(all, nodes(bare.samples().get(0), 24));
        assertEquals(all, nodes(humble.samples().get(0), 24));
        assertEquals(all, nodes(jazzy.samples().get(0), 16));

        server.close();
        idle.close();
        network.until("the change", () -> humble.sampleCount() > 1 && jazzy.sampleCount() > 1);
        assertEquals(all.subList(1, 2), nodes(humble.samples().get(1), 24));
        assertEquals(all.subList(1, 2), nodes(jazzy.samples().get(1), 16));
    }

    /** Each node's namespace and name, and the entity ids of its readers and writers. */
    private static List<String> nodes(byte[] body, int gidBytes) {
        ByteBuffer in = FakeNetwork.little(body);
        assertEquals("1c1", entity(in, gidBytes));
        List<String> nodes = IntStream.range(0, in.getInt())
                .mapToObj(i -> text(in) + " " + text(in) + " " + entities(in, gidBytes) + " " + entities(in, gidBytes))
                .toList();
        assertEquals(0, in.remaining());
        return nodes;
    }

    private static List<String> entities(ByteBuffer in, int gidBytes) {
        return IntStream.range(0, in.getInt())
                .mapToObj(i -> entity(in, gidBytes))
                .toList();
    }

    private static String entity(ByteBuffer in, int gidBytes) {
        Guid guid = Guid.read(in, in.position());
        assertTrue(guid.hasPrefixOf(Guid.read(in, 0)));
        in.position(in.position() + gidBytes);
        return Integer.toHexString(guid.entity());
    }

    private static String text(ByteBuffer in) {
        byte[] bytes = new byte[in.getInt()];
        in.get(bytes).position(Rtps.align(in.position()));
        assertEquals(0, bytes[bytes.length - 1]);
        return new String(bytes, 0, bytes.length - 1, StandardCharsets.US_ASCII);
    }
}
