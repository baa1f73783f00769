package org.skybridge.zenoh.ros;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.skybridge.zenoh.Rig.HASH;

import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.route.CallNetwork;
import org.skybridge.api.route.Mark;
import org.skybridge.api.route.Outlet;
import org.skybridge.api.topic.Qos;
import org.skybridge.testkit.FakeLink;
import org.skybridge.testkit.FakeReplies;
import org.skybridge.testkit.FakeRequests;
import org.skybridge.zenoh.Rig;
import org.skybridge.zenoh.ScriptedPeer;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.mapping.LivelinessTokens;

/** Services and nodes in rmw_zenoh's form. */
public class ServiceTest {
    private static final HexFormat HEX = HexFormat.of();
    private static final String NAME = "/fmu/vehicle_command";
    private static final String TYPE = "px4_msgs::srv::dds_::VehicleCommand_";
    private static final String KEY = "0" + NAME + "/" + TYPE + "/" + HASH;
    private static final String GID = "10" + "ab".repeat(16);
    private static final Service UNHASHED = new Service(0, NAME, "px4_msgs/srv/VehicleCommand");
    private static final Service HASHED = new Service(0, NAME, UNHASHED.type(), new Service.Hashes(HASH, "", ""));

    private final Rig rig = new Rig();
    private final ScriptedPeer node = rig.rust();
    private final CallNetwork calls = rig.network().calls();
    private final FakeRequests requests = new FakeRequests(UNHASHED);
    private final FakeReplies replies = new FakeReplies(UNHASHED, 1, null);

    private static String i64(long value) {
        return HEX.toHexDigits(Long.reverseBytes(value));
    }

    private String now() {
        return i64(FakeLink.EPOCH_NS + rig.link.nowNs());
    }

    /** With the value before the attachment, as Zenoh writes them. */
    private static ScriptedPeer call(ScriptedPeer from, int id, String key, String value, String attachment) {
        return from.send(out -> ScriptedPeer.key(out.u8(0xbc).varint(id), key)
                .raw(HEX.parseHex("3402" + "a301" + "c3"))
                .sized(HEX.parseHex("00" + value))
                .u8(0x45)
                .sized(HEX.parseHex(attachment)));
    }

    private ScriptedPeer call(int id, String key, String value) {
        return call(node, id, key, value, i64(id) + i64(1) + GID);
    }

    private static ScriptedPeer announce(ScriptedPeer server, String hash) {
        return server.declare(
                ScriptedPeer.TOKEN,
                9,
                "@ros2_lv/0/a1/0/3/SS/%/%/n/%fmu%vehicle_command/" + TYPE + "/" + hash + "/::,10:,:,:,,");
    }

    private void answer(int call, int body) {
        requests.calls.get(call).caller().onReply(rig.sample((byte) body));
    }

    private List<String> graph() {
        return node.take().stream()
                .map(line ->
                        line.replaceAll("@ros2_lv/0/\\w{32}/| for 1|(?<=skybridge)_\\w{8}|/\\w+::\\w+::dds_.*", ""))
                .toList();
    }

    @Test
    public void eachCallerGetsItsOwnReplyWithItsOwnNumberAndGid() {
        calls.openServer(UNHASHED, Mark.NONE, requests);
        ScriptedPeer other = rig.pico();
        call(7, KEY, "0001000011").expect();
        call(other, 7, KEY.replace(HASH, "TypeHashNotSupported"), "0001000022", "")
                .expect();
        assertEquals("11", HEX.formatHex(requests.calls.get(0).request().toBytes()));

        rig.link.advance(Rig.SECOND);
        answer(1, 'b');
        other.expect("reply 7 " + KEY.replace(HASH, "TypeHashNotSupported") + " \0\1\0\0b", "end 7");
        node.expect();
        answer(0, 'a');
        node.expect("reply 7 " + KEY + " \0\1\0\0a", "end 7");
        assertEquals(i64(7) + now() + GID, HEX.formatHex(node.puts.get(0).attachment()));
    }

    @Test
    public void theEarlierFormOfAttachmentIsAnsweredInThatForm() {
        calls.openServer(UNHASHED, Mark.NONE, requests);
        String form = "0f" + HEX.formatHex(ScriptedPeer.utf8("sequence_number")) + i64(3) + "10"
                + HEX.formatHex(ScriptedPeer.utf8("source_timestamp")) + "%s0a"
                + HEX.formatHex(ScriptedPeer.utf8("source_gid"))
                + GID;
        call(node, 1, KEY, "00010000", form.formatted(i64(1)));
        answer(0, 0);
        assertEquals(form.formatted(now()), HEX.formatHex(node.takePuts().get(0).attachment()));
    }

    @Test
    public void aQueryEndsWhenItsCallFailsOrItsServerCloses() {
        Handle server = calls.openServer(UNHASHED, Mark.NONE, requests);
        call(1, KEY, "00010000");
        call(2, KEY, "00010000");
        requests.calls.get(0).caller().onFailure();
        node.expect("end 1");
        server.close();
        node.expect("end 2");
        answer(1, 0);
        call(3, KEY, "00010000").expect("end 3");
    }

    @Test
    public void aReplyForACallerThatHasLeftGoesToNobody() {
        calls.openServer(UNHASHED, Mark.NONE, requests);
        call(1, KEY, "00010000");
        rig.engine.onPeerLost(node.peer);
        ScriptedPeer next = call(rig.rust(), 1, KEY, "00010000", "");
        answer(0, 'a');
        next.expect();
        answer(1, 'b');
        next.expect("reply 1 " + KEY + " \0\1\0\0b", "end 1");
    }

    @Test
    public void aWildcardAWrongHashOrAValueThatIsNoCdrRunsNothing() {
        calls.openServer(HASHED, Mark.NONE, requests);
        call(1, "0/**", "00010000").expect("end 1");
        call(2, KEY.replace(HASH, "RIHS01_" + "1".repeat(64)), "00010000").expect("end 2");
        call(3, KEY, "68690a0a").expect("end 3");
        node.query(4, KEY, 2, "").expect("end 4");
        assertEquals(List.of(), requests.calls);
        assertEquals(Map.of("type_hash_mismatch", 1L, "not_cdr", 2L), rig.link.health.dropped());
        assertEquals(List.of("type_hash_mismatch"), rig.link.health.codes());
    }

    @Test
    public void aCallGoesToOneAnnouncedServerUnderItsHash() {
        CallNetwork.Client client = calls.openClient(UNHASHED, replies);
        assertFalse(client.offer(40, rig.sample((byte) 1), Long.MAX_VALUE));
        announce(node, HASH);
        ScriptedPeer second = announce(rig.rust(), HASH);
        assertEquals(List.of(HASHED, HASHED), rig.link.exchange.servers);
        String token = second.interest(0x39, 1, 0x39, "@ros2_lv/0/*/*/*/SC/**")
                .take()
                .get(0)
                .split(" ", -1)[1];

        assertTrue(client.offer(41, rig.sample((byte) 1), Long.MAX_VALUE));
        node.expect("query " + KEY + "?");
        second.expect();
        assertEquals("0001000001", HEX.formatHex(node.lastQuery.value()));
        assertEquals(
                i64(1) + now() + "10" + HEX.formatHex(LivelinessTokens.gid(KeyExpr.of(token))),
                HEX.formatHex(node.lastQuery.attachment()));
        node.reply(node.lastRequestId, KEY, "\0\1\0\0ok").finish(node.lastRequestId);
        assertEquals(41, replies.replies.get(0).call());
        assertEquals("6f6b", HEX.formatHex(replies.replies.get(0).sample().toBytes()));

        node.undeclare(ScriptedPeer.TOKEN, 9);
        assertTrue(client.offer(42, rig.sample(), Long.MAX_VALUE));
        second.expect("query " + KEY + "?");
        assertEquals(List.of(HASHED), rig.link.exchange.servers);
    }

    @Test
    public void aServerWithAnotherHashOrNoRoomIsNotCalled() {
        CallNetwork.Client client = calls.openClient(HASHED, replies);
        announce(node, "RIHS01_" + "1".repeat(64));
        assertFalse(client.offer(1, rig.sample(), Long.MAX_VALUE));
        announce(node, HASH).peer.room = 0;
        assertFalse(client.offer(1, rig.sample(), Long.MAX_VALUE));
        node.peer.room = 1000;
        node.expect();
    }

    @Test
    public void aRefusedVehicleIsNotCalled() {
        String command = Rig.rosKey("/fmu/in/vehicle_command", HASH);
        rig.pico().subscribe(command);
        ScriptedPeer refused = announce(rig.pico().subscribe(command).declareComplete(1, KEY), HASH);
        assertFalse(calls.openClient(UNHASHED, replies).offer(1, rig.sample(), Long.MAX_VALUE));
        call(1, KEY, "00010000").expect("end 1");
        refused.expect();
    }

    @Test
    public void endpointsAppearUnderTheirDevicesNodesAndNeverUnderAnother() {
        node.interest(0x79, 1, 0x39, "@ros2_lv/0/**").take();
        Outlet outlet = rig.network().openOutlet(Rig.rosTopic("/t", HASH, Qos.DEFAULT), Mark.NONE, () -> {});
        rig.network().nameNodes(outlet, Set.of("/uav1/px4"));
        Handle server = calls.openServer(HASHED, Mark.NONE, requests);
        rig.network().nameNodes(server, Set.of("/uav1/px4", "/talker"));
        assertEquals(
                List.of(
                        "token 1/1/NN/%/%uav1/px4",
                        "token 1/1/MP/%/%uav1/px4/%t",
                        "token 2/2/NN/%/%/talker",
                        "token 2/2/SS/%/%/talker/%fmu%vehicle_command",
                        "token 1/2/SS/%/%uav1/px4/%fmu%vehicle_command"),
                graph());

        server.close();
        assertEquals("untoken 2/2/NN/%/%/talker", graph().get(2));
        rig.network().nameNodes(outlet, Set.of());
        assertEquals(
                List.of(
                        "token 0/0/NN/%/%/skybridge",
                        "token 0/1/MP/%/%/skybridge/%t", "untoken 1/1/MP/%/%uav1/px4/%t", "untoken 1/1/NN/%/%uav1/px4"),
                graph());
    }

    @Test
    public void aWritersTokenComesBeforeItsFirstSample() {
        node.subscribe("0/**").interest(0x79, 1, 0x39, "@ros2_lv/0/*/*/*/MP/**").take();
        rig.write(rig.network().openOutlet(Rig.rosTopic("/t", HASH, Qos.DEFAULT), Mark.NONE, () -> {}));
        assertEquals(List.of("token 0/1/MP/%/%/skybridge/%t", "0/t"), graph());
    }
}
