package org.skybridge.router;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.skybridge.router.Rig.MS;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Caller;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Service;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.core.ServiceInfo;

/** Calls between devices and networks. A request or a reply is one number. */
public class CallTest extends OnRig {
    private static final String NAME = "/fmu/vehicle_command";
    private static final Service COMMAND = new Service(0, NAME, "pkg/srv/S");

    /** No vehicle's command, so several devices may serve it. */
    private static final Service RESET = new Service(0, "/reset", COMMAND.type());

    private final Services ros = new Services("ros");

    /** What each caller heard: {@code 1=11} for a reply, or {@code 1 failed}. */
    private final List<String> heard = new ArrayList<>();

    private final class FakeServer implements CallNetwork.Client {
        final Map<Integer, Long> got = new LinkedHashMap<>();
        final List<Long> abandoned = new ArrayList<>();
        Replies replies;
        Runnable onClose;
        boolean room = true;
        boolean broken;

        @Override
        public boolean offer(long call, Sample request, long expiresNs) {
            assertTrue(rig.loop.nowNs() < expiresNs);
            if (broken) {
                throw new IllegalStateException();
            }
            if (room) {
                assertNull(got.put(request.buffer().getInt(request.offset()), call));
            }
            return room;
        }

        @Override
        public void abandon(long call) {
            abandoned.add(call);
        }

        void answer(int request) {
            replies.reply(got.get(request), rig.sample(request + 10, 4, rig.loop.nowNs()));
            rig.turn();
        }

        List<Integer> requests() {
            return List.copyOf(got.keySet());
        }

        @Override
        public void close() {
            onClose.run();
        }
    }

    private final class Services extends Rig.FakeNetwork implements CallNetwork {
        final Map<String, Requests> servers = new HashMap<>();
        final Map<String, FakeServer> clients = new HashMap<>();
        final Set<String> nodes = new TreeSet<>();
        Service shown;

        Services(String name) {
            exchange = rig.link(name);
            exchange.serve(this);
        }

        @Override
        public CallNetwork calls() {
            return this;
        }

        @Override
        public Handle openServer(Service service, Mark mark, Requests requests) {
            shown = service;
            assertNull(servers.put(service.name(), requests));
            return () -> servers.remove(service.name());
        }

        @Override
        public Client openClient(Service service, Replies replies) {
            FakeServer remote = new FakeServer();
            remote.replies = replies;
            remote.onClose = () -> clients.remove(service.name());
            assertNull(clients.put(service.name(), remote));
            return remote;
        }

        @Override
        public void nameNodes(Handle endpoint, Set<String> names) {
            nodes.addAll(names);
        }
    }

    @Before
    public void start() {
        rig.applyDefault("fc", "ros");
    }

    private FakeServer serve(Device device, int atOnce) {
        return serve(device, COMMAND, atOnce);
    }

    private FakeServer serve(Device device, Service service, int atOnce) {
        FakeServer server = new FakeServer();
        server.replies = device.openServer(service, "px4", atOnce, server);
        rig.turn();
        return server;
    }

    private void call(Requests requests, int... numbers) {
        for (int number : numbers) {
            requests.call(rig.sample(number, 4, rig.loop.nowNs()), new Caller() {
                @Override
                public void onReply(Sample reply) {
                    heard.add(number + "=" + reply.buffer().getInt(reply.offset()));
                }

                @Override
                public void onFailure() {
                    heard.add(number + " failed");
                }
            });
        }
    }

    @Test
    public void aServerThatTakesOneCallAtATimeAnswersEachCaller() {
        FakeServer px4 = serve(fc.openDevice("a", 1), 1);
        call(ros.servers.get(NAME), 1, 2, 3);
        assertEquals(List.of(1), px4.requests());
        RouteInfo route = Rig.one(rig.router.routes());
        assertEquals("ros fc/a 1 2", route.from() + " " + route.to() + " " + route.forwarded() + " " + route.queued());
        List.of(1, 2, 3).forEach(px4::answer);
        assertEquals(List.of("1=11", "2=12", "3=13"), heard);
        px4.answer(3);
        assertEquals(Map.of("late_reply", 1L), rig.health.dropped());
    }

    private static String failure(CompletableFuture<Sample> call) {
        return assertThrows(CompletionException.class, () -> call.getNow(null))
                .getCause()
                .getMessage();
    }

    @Test
    public void theGatewayCallsThroughTheRoutesAndSaysWhyNoReplyComes() {
        FakeServer px4 = serve(fc.openDevice("a", 1), 8);
        assertEquals(List.of(new ServiceInfo("fc/a", COMMAND)), rig.router.services());
        CompletableFuture<Sample> answered = rig.router.call(COMMAND, rig.sample(1, 4, 0));
        px4.answer(1);
        assertEquals(11, answered.getNow(null).buffer().getInt(0));

        rig.router.call(COMMAND, rig.sample(2, 4, 0)).cancel(false);
        rig.turn();
        assertEquals(List.of(px4.got.get(2)), px4.abandoned);

        assertEquals(Map.of("unanswered", 1L), rig.health.dropped());

        px4.room = false;
        CompletableFuture<Sample> late = rig.router.call(COMMAND, rig.sample(3, 4, 0));
        rig.pass(600 * MS);
        assertTrue(failure(late).endsWith("on fc/a was dropped as too_old"));
        assertTrue(failure(rig.router.call(RESET, rig.sample(4, 4, 0))).startsWith("no server of /reset"));

        rig.apply(Rig.rule("ros", "fc", NAME));
        assertTrue(failure(rig.router.call(COMMAND, rig.sample(5, 4, 0))).startsWith("no route leads from local"));
        assertEquals(List.of(1, 2), px4.requests());
    }

    @Test
    public void anObserverSeesWhatADeviceWasAskedAndWhatItAnswered() {
        List<String> seen = new ArrayList<>();
        rig.router
                .callObservers()
                .add((link, device, service, isReply, message, nowNs) -> seen.add(link + "/" + device + service.name()
                        + (isReply ? " = " : " ") + message.buffer().getInt(message.offset())));
        FakeServer px4 = serve(fc.openDevice("a", 1), 1);
        call(ros.servers.get(NAME), 1, 2);
        assertEquals(List.of("fc/a" + NAME + " 1"), seen);
        px4.answer(1);
        assertEquals(List.of("fc/a" + NAME + " = 11", "fc/a" + NAME + " 2"), seen.subList(1, seen.size()));
    }

    @Test
    public void unansweredCallsGiveWayAndOldOnesAreNeverDelivered() {
        FakeServer px4 = serve(fc.openDevice("a", 1), 1);
        call(ros.servers.get(NAME), 1, 2, 3);
        rig.pass(600 * MS);
        assertEquals(List.of(1, 2), px4.requests());
        px4.answer(1);
        rig.pass(TimeUnit.MINUTES.toNanos(1));
        px4.answer(2);
        assertEquals(List.of("3 failed", "1=11", "2 failed"), heard);
        assertEquals(List.of(px4.got.get(2)), px4.abandoned);
        assertEquals(Map.of("too_old", 1L, "unanswered", 1L, "late_reply", 1L), rig.health.dropped());
    }

    @Test
    public void theQueueIsBoundedAndWaitsForRoom() {
        rig.apply(Rig.rule("ros", "fc", NAME, NAME, new Rule.Limits(0, 500 * MS, 2, null, null)));
        FakeServer server = serve(fc.openDevice("a", 1), 8);
        server.room = false;
        call(ros.servers.get(NAME), 1, 2, 3);
        server.room = true;
        rig.pass(10 * MS);
        assertEquals(List.of(1, 2), server.requests());
        assertEquals(Map.of("queue_full", 1L), Rig.one(rig.router.routes()).drops());
    }

    @Test
    public void aRequestThatIsTooOldOnArrivalIsNeverOffered() {
        FakeServer server = serve(fc.openDevice("a", 1), 8);
        long earlierNs = rig.loop.nowNs();
        rig.pass(600 * MS);
        ros.servers.get(NAME).call(rig.sample(1, 4, earlierNs), reply -> {});
        call(ros.servers.get(NAME), 2);
        assertEquals(List.of(2), server.requests());
        assertEquals(Map.of("too_old", 1L), rig.health.dropped());
    }

    @Test
    public void aServerThatThrowsKeepsNoPlaceInTheQueue() {
        rig.apply(Rig.rule("ros", "fc", NAME, NAME, new Rule.Limits(0, 500 * MS, 1, null, null)));
        FakeServer server = serve(fc.openDevice("a", 1), 8);
        server.broken = true;
        assertThrows(IllegalStateException.class, () -> call(ros.servers.get(NAME), 1));
        server.broken = false;
        call(ros.servers.get(NAME), 2);
        assertEquals(List.of(2), server.requests());
        assertEquals(Map.of("sink_fault", 1L), rig.health.dropped());
    }

    @Test
    public void aServiceIsShownWithTheHashesThatANetworkReported() {
        Service.Hashes hashes = new Service.Hashes("service", "request", "reply");
        ros.exchange
                .offerServer(new Service(0, "/other", COMMAND.type(), hashes), Mark.NONE)
                .close();
        serve(fc.openDevice("a", 1), 1);
        assertEquals(hashes, ros.shown.hashes());
    }

    @Test
    public void largeRequestsThatWaitLeaveRoomForACommand() {
        rig.apply(Rig.rule("ros", "fc", NAME));
        FakeServer server = serve(fc.openDevice("a", 1), 8);
        server.room = false;
        for (int number = 1; number <= 3; number++) {
            ByteBuffer large = ByteBuffer.allocate(Sample.MAX_BYTES);
            large.putInt(0, Integer.reverseBytes(number));
            ros.servers.get(NAME).call(new Sample().wrap(large, 0, Sample.MAX_BYTES), reply -> {});
        }
        call(ros.servers.get(NAME), 4);
        server.room = true;
        rig.pass(10 * MS);
        assertEquals(List.of(1, 2, 4), server.requests());
    }

    @Test
    public void aLostDevicesServiceGoesAtOnceAndItsCallsNeverReachItsSuccessor() {
        Device before = fc.openDevice("a", 1);
        serve(before, 1);
        call(ros.servers.get(NAME), 1, 2);
        before.close();
        call(ros.servers.get(NAME), 3);
        rig.turn();
        assertEquals(Map.of(), ros.servers);
        long earlierNs = rig.loop.nowNs();
        rig.pass(10 * MS);
        FakeServer after = serve(fc.openDevice("a", 1), 1);
        ros.servers.get(NAME).call(rig.sample(4, 4, earlierNs), reply -> heard.add("4"));
        rig.pass(1000 * MS);
        assertEquals(List.of(), after.requests());
        assertEquals(List.of("2 failed", "1 failed", "3 failed"), heard);
        assertEquals(Map.of("route_closed", 2L, "no_server", 1L, "before_subscription", 1L), rig.health.dropped());
    }

    @Test
    public void aRefusedVehicleGetsNoCallsAndMakesNone() {
        Device first = fc.openDevice("a", 1);
        Device second = fc.openDevice("b", 1);
        FakeServer refused = serve(second, RESET, 1);
        FakeServer holder = serve(first, RESET, 1);
        rig.read(first, Rig.topic("/fmu/in/cmd", Rig.VOLATILE));
        rig.read(second, Rig.topic("/fmu/in/cmd", Rig.VOLATILE));
        call(ros.servers.get(RESET.name()), 1);
        call(second.openClient(RESET, ""), 2);
        assertEquals(List.of(1), holder.requests());
        assertEquals(List.of(), refused.requests());
        assertEquals(Map.of("vehicle_refused", 1L), rig.health.dropped());
    }

    @Test
    public void callsStayWithOneServerUntilItFallsSilent() {
        Device first = fc.openDevice("a", 1);
        Device second = fc.openDevice("b", 2);
        FakeServer one = serve(first, RESET, 8);
        FakeServer other = serve(second, RESET, 8);
        rig.pass(4000 * MS, first, second);
        call(ros.servers.get(RESET.name()), 1);
        rig.pass(4000 * MS, second);
        call(ros.servers.get(RESET.name()), 2);
        assertEquals(List.of(List.of(1), List.of(2)), List.of(one.requests(), other.requests()));
        other.replies.reply(one.got.get(1), rig.sample(0, 4, 1));
        assertEquals(List.of(), heard);
    }

    @Test
    public void callsPassAtOnceToARebootedBoardAndStayWithOneThatAnswersAProbe() {

        List<FakeServer> servers = List.of(new FakeServer(), new FakeServer(), new FakeServer());
        for (int i = 0; i < servers.size(); i++) {
            Device board = fc.openDevice("board" + i, i);
            boolean dead = i == 0;
            board.probeWith(() -> rig.loop.post("answer", () -> {
                if (!dead) {
                    board.heard(rig.loop.nowNs());
                }
            }));
            servers.get(i).replies = board.openServer(RESET, "", 8, servers.get(i));
            rig.pass(20 * MS);
            call(ros.servers.get("/reset"), i);
        }
        assertEquals(
                List.of(List.of(0), List.of(1, 2), List.of()),
                servers.stream().map(FakeServer::requests).toList());
    }

    @Test
    public void aDevicesOwnServerComesBeforeTheNetworks() {
        Device board = fc.openDevice("a", 1);
        Handle unused = ros.exchange.offerServer(RESET, Mark.NONE);
        FakeServer own = serve(board, RESET, 8);
        call(board.openClient(RESET, ""), 1);
        own.answer(1);
        assertEquals(List.of("1=11"), heard);
    }

    @Test
    public void aDeviceThatServesItselfCallsOnlyOthersThroughTheGateway() {
        Device caller = fc.openDevice("a", 1);
        caller.ignoreOwnOutput();
        FakeServer own = serve(caller, RESET, 8);
        Requests client = caller.openClient(RESET, "");
        call(client, 1);
        Handle unused = ros.exchange.offerServer(RESET, Mark.NONE);
        call(client, 2);
        ros.clients.get(RESET.name()).answer(2);
        rig.apply(Rig.rule("fc", "fc", "/**"));
        FakeServer neighbour = serve(fc.openDevice("b", 2), RESET, 8);
        call(client, 3);
        neighbour.answer(3);
        assertEquals(List.of("1 failed", "2=12", "3=13"), heard);
        assertEquals(List.of(), own.requests());
        assertEquals(Map.of(), ros.clients);
    }

    @Test
    public void aRuleCarriesRequestsInItsOwnDirectionOnly() {
        rig.apply(Rig.rule("fc", "ros", "/**"));
        serve(fc.openDevice("a", 1), 1);
        assertEquals(Map.of(), ros.servers);
        assertEquals("no_route", Rig.one(rig.health.findings).code());
        rig.apply(Rig.rule("ros", "fc", "/**"));
        assertEquals(Set.of(NAME), ros.servers.keySet());
        assertEquals(List.of(), rig.health.findings);
        rig.apply(Rig.rule("ros", "fc", "/**"), Rule.of("ros", "fc", TopicPattern.parse(NAME), Rule.Kind.DENY, ""));
        assertEquals(Map.of(), ros.servers);
    }

    @Test
    public void namespacesAndRenamingApplyToServicesAndNodes() {
        Router.Attachment sim = rig.link("sim", null, "/uav{key}");
        rig.apply(
                Rig.rule("ros", "sim", "/site/**", "/**", Rule.Limits.DEFAULT),
                Rig.rule("sim", "ros", "/uav7/**", "/**", Rule.Limits.DEFAULT));
        Device device = sim.openDevice("a", 7);
        serve(device, 1);
        device.openWriter(Rig.topic("/up", Rig.VOLATILE), "/ns/talker");
        device.openWriter(Rig.topic("/up2", Rig.VOLATILE), "not a name");
        device.openWriter(Rig.topic("/up3", Rig.VOLATILE), "");
        Handle unused = device.openReader(Rig.topic("/down", Rig.VOLATILE), "listener", new Rig.Recorder());
        rig.turn();
        assertEquals(Set.of("/site/uav7" + NAME), ros.servers.keySet());
        assertEquals(Set.of("/site/uav7/px4", "/site/uav7/listener", "/ns/talker"), ros.nodes);
    }

    @Test
    public void aServerOnOneNetworkIsShownOnAnotherUnlessOneIsThere() {
        Services fleet = new Services("fleet");
        rig.apply(Rig.rule("fleet", "ros", "/**"), Rig.rule("ros", "fleet", "/**"));
        Handle real = ros.exchange.offerServer(COMMAND, Mark.NONE);
        rig.turn();
        assertEquals(Map.of(), ros.clients);
        call(fleet.servers.get(NAME), 1);
        ros.clients.get(NAME).answer(1);
        assertEquals(List.of("1=11"), heard);

        // Another gateway joins the same two networks, and shows the same server.
        Handle unusedHere = ros.exchange.meet(new Mark(Integer.MAX_VALUE, 1, 0));
        Handle relayed = fleet.exchange.offerServer(COMMAND, new Mark(Integer.MAX_VALUE, 2, 1));
        rig.turn();
        assertEquals(Set.of(NAME), fleet.servers.keySet());
        real.close();
        rig.turn();
        assertEquals(List.of(Map.of(), Map.of()), List.of(fleet.servers, ros.servers));

        relayed.close();
        Handle unusedOne = ros.exchange.offerServer(COMMAND, Mark.NONE);
        Handle unusedOther = fleet.exchange.offerServer(COMMAND, Mark.NONE);
        rig.turn();
        assertEquals(List.of(Map.of(), Map.of()), List.of(fleet.servers, ros.servers));
    }

    @Test
    public void everyCallEndsOnceWhateverHappens() {
        for (int seed = 0; seed < 30; seed++) {
            Random random = new Random(seed);
            heard.clear();
            Device device = fc.openDevice("a", 1);
            FakeServer server = serve(device, 1 + random.nextInt(3));
            int made = 0;
            for (int step = 0; step < 100; step++) {
                server.room = random.nextInt(4) > 0;
                call(ros.servers.get(NAME), made++);
                rig.pass(random.nextInt(80) * MS);
                if (!server.got.isEmpty() && random.nextBoolean()) {
                    server.answer(server.requests().get(random.nextInt(server.got.size())));
                }
            }
            device.close();
            rig.turn();
            assertEquals("seed " + seed, made, heard.size());
            for (int i = 0; i < made; i++) {
                assertTrue("seed " + seed, heard.contains(i + "=" + (i + 10)) || heard.contains(i + " failed"));
            }
        }
    }
}
