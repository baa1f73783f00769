package org.skybridge.translate;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;
import static org.skybridge.testkit.Bytes.hex;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.Before;
import org.junit.Rule;
import org.junit.Test;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.Finding;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Device;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.testkit.Allocation;
import org.skybridge.testkit.Bytes;
import org.skybridge.translate.compile.Px4Hash;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.device.FormatMessages;
import org.skybridge.translate.route.WarmUp;
import org.skybridge.translate.rule.RuleSet;

/** Detection and conversion on the real router. The layouts of {@code Go} have one size, and its fields change places. */
public class RoutesTest {
    private static final String GO = "px4_msgs/msg/Go";
    private static final String STATE = "px4_msgs/msg/State";
    private static final String IN = "/fmu/in/go";
    private static final String ANSWERS = "/fmu/out/message_format_response";
    private static final String QUESTIONS = "/fmu/in/message_format_request";
    private static final String NO_RULES = "{}";

    @Rule
    public final Bench bench = new Bench();

    private Device device;
    private List<byte[]> questions;
    private Inlet answers;

    @Before
    public void define() {
        bench.define("old/px4_msgs/msg/Go.msg", "uint16 up;uint16 left");
        bench.define("new/px4_msgs/msg/Go.msg", "uint16 left;uint16 up");
        bench.define("more/px4_msgs/msg/Go.msg", "uint16 left;uint16 up;uint8 brake");
        bench.define("old/px4_msgs/msg/State.msg", "uint8 a;uint8 b");
        bench.define("new/px4_msgs/msg/State.msg", "uint32 MESSAGE_VERSION=1;uint8 b;uint8 c;uint8 a");
        for (String release : List.of("old", "new")) {
            bench.define(release + "/px4_msgs/srv/Ask.srv", "Go request;---;Go reply");
        }
        device = bench.fc.openDevice("a", 1);
    }

    private Layout layout(String release, String type) {
        return bench.types.library().known("", type).stream()
                .filter(layout -> layout.file().contains("/" + release + "/"))
                .findFirst()
                .orElseThrow();
    }

    private List<byte[]> read(String name, String type) {
        List<byte[]> got = new ArrayList<>();
        Handle unused = device.openReader(
                new Topic(0, name, type, Bench.QOS),
                "",
                (sample, expiresNs) -> !bench.recording || got.add(sample.toBytes()));
        return got;
    }

    private Inlet write(String name, String type) {
        return device.openWriter(new Topic(0, name, type, Bench.QOS), "");
    }

    private void canBeAsked() {
        questions = read(QUESTIONS, FormatMessages.REQUEST);
        answers = write(ANSWERS, FormatMessages.RESPONSE);
    }

    private static byte[] question(String name) {
        return Bytes.littleEndian(new byte[60])
                .putShort(8, (short) 1)
                .put(10, name.getBytes(StandardCharsets.UTF_8))
                .array();
    }

    /** Answers the newest question, as the firmware's queue of one does. */
    private void answer(int hash) {
        bench.pass(2);
        byte[] body = new byte[68];
        Bytes.littleEndian(body)
                .put(questions.get(questions.size() - 1))
                .put((byte) 1)
                .putInt(64, hash);
        answers.publish(bench.sample(body));
        bench.pass(2);
    }

    private String lastQuestion() {
        return new String(questions.get(questions.size() - 1), 10, 50, StandardCharsets.UTF_8).trim();
    }

    private static void got(List<byte[]> samples, String... expected) {
        assertEquals(
                List.of(expected),
                samples.stream().map(HexFormat.of()::formatHex).toList());
    }

    private String problem() {
        return bench.health.findings.stream()
                .filter(finding -> finding.code().equals("layout_mismatch"))
                .map(Finding::problem)
                .collect(Collectors.joining("\n"));
    }

    @Test
    public void aCommandWaitsForTheFirmwaresAnswerAndIsThenConverted() {
        bench.load(List.of("old"), Map.of("fc", List.of("old", "new")), NO_RULES);
        canBeAsked();
        List<byte[]> commands = read(IN, GO);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        bench.pass(20);
        got(commands);
        answer(Px4Hash.of(layout("new", GO)));
        got(commands, "02000100");
        got(bench.ros.got(ANSWERS, ""));
        assertEquals(List.of(), bench.health.findings);
        assertEquals(Map.of(), bench.health.dropped());
    }

    @Test
    public void withNoSettingACommandOfAnotherLayoutIsKeptOutEvenAtEqualSize() {
        bench.load(List.of("old"), Map.of(), NO_RULES);
        canBeAsked();
        List<byte[]> commands = read(IN, GO);
        answer(0x12345678);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        got(commands);
        assertTrue(
                problem(), problem().matches(IN + ": .*PX4 hash 12345678.*old/px4_msgs/msg/Go.msg.*do not reach fc"));
        assertEquals(Long.valueOf(1), bench.health.dropped().get("not_converted"));
    }

    @Test
    public void aFirmwareThatNeverAnswersCostsNoCommand() {
        bench.load(List.of("old"), Map.of(), NO_RULES);
        canBeAsked();
        List<byte[]> commands = read(IN, GO);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        bench.pass(310);
        got(commands, "01000200");
        assertEquals(List.of(), bench.health.findings);
    }

    @Test
    public void aStallOfTheGatewayIsNoSilenceOfTheFirmware() {
        bench.load(List.of("old"), Map.of(), NO_RULES);
        canBeAsked();
        List<byte[]> commands = read(IN, GO);
        bench.stall(1000);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        answer(0x12345678);
        got(commands);
    }

    @Test
    public void aPauseWhileTheFirmwareCreatesItsReadersLetsNoCommandPassUnchecked() {
        bench.load(List.of("old"), Map.of(), NO_RULES);
        canBeAsked();
        bench.pass(1000);
        List<byte[]> commands = read(IN, GO);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        answer(0x12345678);
        got(commands);
    }

    @Test
    public void aNodeThatKeepsAskingHoldsUpNoCommand() {
        bench.load(List.of("old"), Map.of("fc", List.of("old", "new")), NO_RULES);
        canBeAsked();
        bench.ros.publish(QUESTIONS, "", question("fmu/out/state"));
        List<byte[]> commands = read(IN, GO);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        for (int round = 0; round < 30; round++) {
            answer(Px4Hash.of(layout("new", STATE)));
            if (lastQuestion().equals("skybridge/go")) {
                answer(Px4Hash.of(layout("new", GO)));
            }
            bench.pass(20);
            bench.ros.publish(QUESTIONS, "", question("fmu/out/state"));
        }
        got(commands, "02000100");
        assertEquals(30, bench.ros.got(ANSWERS, "").size());
    }

    @Test
    public void whatACommandOrACallWaitsForIsAskedFirst() {
        bench.define("old/px4_msgs/msg/Stop.msg", "uint8 now");
        for (String type : List.of("First", "Idle")) {
            bench.define("old/px4_msgs/msg/" + type + ".msg", "uint8 a");
        }
        bench.load(List.of("old"), Map.of(), NO_RULES);
        canBeAsked();
        for (String type : List.of("First", "Idle", "Go", "Stop")) {
            read("/fmu/in/" + FormatMessages.uorbTopicOf(type), "px4_msgs/msg/" + type);
        }
        Replies unused = device.openServer(
                new Service(0, "/fmu/ask", "px4_msgs/srv/Ask"), "", 1, (call, request, expiresNs) -> true);
        bench.pass(2);
        bench.ros.publish("/fmu/in/stop", "", hex("01"));
        bench.ros.servers.values().forEach(calls -> calls.call(bench.sample(hex("01 00 02 00")), reply -> {}));
        write("/fmu/out/state", STATE).publish(bench.sample(hex("01 02")));
        List<String> asked = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            asked.add(lastQuestion().replace("skybridge/", ""));
            answer(0x12345678);
        }
        assertEquals(List.of("first", "stop", "go", "state", "idle"), asked);
    }

    @Test
    public void aDeviceThatReturnsWithOtherFirmwareIsAskedAgain() {
        bench.load(List.of("old"), Map.of("fc", List.of("old", "new")), NO_RULES);
        for (String firmware : List.of("old", "new")) {
            canBeAsked();
            List<byte[]> commands = read(IN, GO);
            bench.ros.publish(IN, "", hex("01 00 02 00"));
            answer(Px4Hash.of(layout(firmware, GO)));
            got(commands, firmware.equals("old") ? "01000200" : "02000100");
            device.close();
            device = bench.fc.openDevice("a", 1);
        }
    }

    @Test
    public void aRuleAboutOneLayoutDoesNotHoldBetweenTwoThatAreAlikeInIt() {
        bench.define("cm/my_msgs/msg/Drive.msg", "float32 speed # [cm/s];uint8 gear");
        bench.define("also/my_msgs/msg/Drive.msg", "uint8 gear;float32 speed # [cm/s]");
        bench.define("m/my_msgs/msg/Drive.msg", "float32 speed # [m/s];uint8 gear");
        bench.load(
                List.of("also"),
                Map.of("fc", List.of("cm"), "other", List.of("m")),
                "my_msgs/Drive: {field: speed, scale: 0.01, from: 'speed [cm/s]'}");
        List<byte[]> commands = read("/drive", "my_msgs/msg/Drive");
        bench.ros.publish("/drive", "", hex("01 000000 0000c842"));
        got(commands, "0000c84201");
    }

    @Test
    public void theWarmUpTakesAnyDefinitionsAndNone() {
        for (Map<String, List<String>> links :
                List.of(Map.of("fc", List.of("new", "more")), Map.<String, List<String>>of())) {
            bench.load(List.of("old"), links, NO_RULES);
            assertTrue(WarmUp.run(new TranslationTable(bench.types.library(), RuleSet.EMPTY)) > 0);
        }
        assertEquals(0, WarmUp.run(new TranslationTable(Library.EMPTY, RuleSet.EMPTY)));
    }

    @Test
    public void aNodeWithAnUnknownHashReachesNoDevice() {
        bench.load(List.of("old"), Map.of("fc", List.of("old")), NO_RULES);
        List<byte[]> commands = read(IN, GO);
        Handle unused = bench.ros.exchange.offer(new Topic(0, IN, GO, "RIHS01_other", Bench.QOS), Mark.NONE);
        bench.pass(1);
        assertEquals(List.of("type_mismatch"), bench.health.codes());
        bench.ros.publish(IN, "RIHS01_other", hex("01 00 02 00"));
        bench.ros.publish(IN, layout("old", GO).hash(), hex("03 00 04 00"));
        got(commands, "03000400");
    }

    @Test
    public void nodesOfSeveralReleasesEachGetAndGiveTheirOwnLayoutOnce() {
        bench.load(
                List.of("old", "new", "more"),
                Map.of("fc", List.of("new")),
                "px4_msgs/Go: [{field: brake, drop: true}, {field: brake, default: 9}]");
        List<byte[]> commands = read(IN, GO);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        bench.ros.publish(IN, layout("old", GO).hash(), hex("03 00 04 00"));
        bench.ros.publish(IN, layout("new", GO).hash(), hex("05 00 06 00"));
        bench.ros.publish(IN, "", hex("07 00 08 00 01 00 00 00"));
        got(commands, "02000100", "04000300", "05000600", "07000800");

        write("/fmu/out/go", GO).publish(bench.sample(hex("01 00 02 00")));
        got(bench.ros.got("/fmu/out/go", ""), "02000100");
        got(bench.ros.got("/fmu/out/go", layout("old", GO).hash()), "02000100");
        got(bench.ros.got("/fmu/out/go", layout("new", GO).hash()), "01000200");
        got(bench.ros.got("/fmu/out/go", layout("more", GO).hash()), "0100020009");
    }

    @Test
    public void anotherVersionGetsItsOwnNameAndTheFirmwaresStays() {
        bench.load(List.of("old"), Map.of("fc", List.of("new")), NO_RULES);
        Inlet state = write("/fmu/out/state_v1", STATE);
        state.publish(bench.sample(hex("01 02 03")));
        got(bench.ros.got("/fmu/out/state", layout("old", STATE).hash()), "0301");
        got(bench.ros.got("/fmu/out/state_v1", ""), "010203");
        assertSame(
                layout("new", STATE),
                bench.types.layoutOf(new TopicId("fc", "a", 0, "/fmu/out/state_v1", 0), STATE, 3));

        bench.recording = false;
        Sample sample = bench.sample(hex("01 02 03"));
        assertEquals(0, Allocation.bytesPerRun(2000, () -> state.publish(sample)));
    }

    @Test
    public void towardsRosAnUnknownLayoutPassesWithAFindingAndNoHash() {
        bench.load(List.of("old"), Map.of(), NO_RULES);
        write("/fmu/out/state_v1", STATE).publish(bench.sample(hex("01 02")));
        write("/fmu/out/go", GO).publish(bench.sample(hex("01 02 03 04 05")));
        got(bench.ros.got("/fmu/out/state_v1", ""), "0102");
        got(bench.ros.got("/fmu/out/go", ""), "0102030405");
        bench.ros.written.forEach((topic, samples) ->
                assertTrue(topic.toString(), samples.isEmpty() || topic.hash().isEmpty()));
        assertEquals(List.of("layout_mismatch", "layout_mismatch"), bench.health.codes());
        assertNull(bench.types.layoutOf(new TopicId("fc", "a", 0, "/fmu/out/state_v1", 0), STATE, 2));
    }

    @Test
    public void aFirmwareThatCannotBeAskedIsToldByItsOtherTopicsOrGetsNothing() {
        bench.load(List.of("old"), Map.of("fc", List.of("old", "new")), NO_RULES);
        List<byte[]> commands = read(IN, GO);
        bench.pass(310);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        assertTrue(problem(), problem().contains("does not show which layout"));

        write("/fmu/out/state_v1", STATE).publish(bench.sample(hex("01 02 03")));
        bench.ros.publish(IN, "", hex("03 00 04 00"));
        got(commands, "04000300");
        assertEquals("", problem());
    }

    @Test
    public void aRuleThatIsAddedInFlightEndsARefusal() {
        Map<String, List<String>> links = Map.of("fc", List.of("more"));
        bench.load(List.of("new"), links, NO_RULES);
        List<byte[]> commands = read(IN, GO);
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        assertTrue(problem(), problem().matches(".*new/px4_msgs.*more/px4_msgs.*with brake.*brake has no source.*"));

        bench.load(List.of("new"), links, "px4_msgs/Go: {field: brake, default: 0}");
        bench.ros.publish(IN, "", hex("03 00 04 00"));
        bench.ros.publish(IN, "", hex("05 00 06 00 01 00 00 00"));
        got(commands, "0300040000", "0500060001");
        assertEquals("", problem());
    }

    @Test
    public void aNodesQuestionIsLeftAloneAndAnsweredWithItsOwnHash() {
        bench.load(List.of("old"), Map.of("fc", List.of("new")), NO_RULES);
        canBeAsked();
        bench.ros.publish(QUESTIONS, "", question("fmu/in/go"));
        List<byte[]> unused = read(IN, GO);
        bench.pass(50);
        assertEquals("the gateway kept still", 1, questions.size());
        answer(Px4Hash.of(layout("new", GO)));
        byte[] answer = bench.ros.got(ANSWERS, "").get(0);
        assertEquals(Px4Hash.of(layout("old", GO)), Bytes.littleEndian(answer).getInt(64));

        bench.ros.publish(QUESTIONS, "", question("fmu/in/state"));
        answer(Px4Hash.of(layout("new", STATE)));
        answer = bench.ros.got(ANSWERS, "").get(1);
        assertEquals(
                "that one is not converted",
                Px4Hash.of(layout("new", STATE)),
                Bytes.littleEndian(answer).getInt(64));
    }

    @Test
    public void aCallIsConvertedBothWaysByTheHashOfItsMessages() {
        bench.load(List.of("old"), Map.of("fc", List.of("old", "new")), NO_RULES);
        canBeAsked();
        List<byte[]> unused = read(IN, GO);
        List<byte[]> requests = new ArrayList<>();
        List<Replies> server = new ArrayList<>();
        server.add(device.openServer(
                new Service(0, "/fmu/ask", "px4_msgs/srv/Ask"), "", 1, (call, request, expiresNs) -> {
                    requests.add(request.toBytes());
                    server.get(0).reply(call, bench.sample(hex("05 00 06 00")));
                    return true;
                }));
        bench.pass(1);
        List<byte[]> replies = new ArrayList<>();
        String hash = layout("old", "px4_msgs/srv/Ask_Request").hash();
        bench.ros.servers.forEach((service, calls) -> {
            if (service.hashes().match().accepts(service.hashes().request(), hash)) {
                calls.call(bench.sample(hex("01 00 02 00")), reply -> replies.add(reply.toBytes()));
            }
        });
        answer(Px4Hash.of(layout("new", GO)));
        bench.pass(10);
        got(requests, "02000100");
        got(replies, "06000500");
    }

    @Test
    public void aDevicesCallTakesTheLayoutThatItsServerAnnounces() {
        bench.load(List.of("new", "old"), Map.of("fc", List.of("new")), NO_RULES);
        Service ask = new Service(0, "/ask", "px4_msgs/srv/Ask");
        var announced = new Service.Hashes("", layout("old", ask.requestType()).hash(), "");
        Handle unused = bench.ros.exchange.offerServer(new Service(0, ask.name(), ask.type(), announced), Mark.NONE);
        List<byte[]> replies = new ArrayList<>();
        device.openClient(ask, "").call(bench.sample(hex("01 00 02 00")), reply -> replies.add(reply.toBytes()));
        got(bench.ros.requests, "02000100");
        got(replies, "01000200");
    }

    @Test
    public void anApplicationHasTheNodesLayoutWhateverTheNameSays() {
        bench.define("v1/px4_msgs/msg/Go.msg", "uint32 MESSAGE_VERSION=1;uint16 left;uint16 up");
        bench.load(List.of("old"), Map.of(), NO_RULES);
        List<byte[]> commands = read(IN + "_v1", GO);
        Publisher app = bench.registry.advertise(
                TopicId.fromLocal(IN + "_v1"), new TopicSpec(GO, TopicSpec.VARIABLE, Bench.QOS));
        assertTrue(app.publish(bench.sample(hex("01 00 02 00"))));
        bench.load(List.of("old"), Map.of("fc", List.of("v1")), NO_RULES);
        assertTrue(app.publish(bench.sample(hex("03 00 04 00"))));
        got(commands, "04000300");
    }

    @Test
    public void aVehicleOnANetworkIsConvertedByItsLinksTypesAndItsHash() {
        Bench.Net air = bench.new Net("air");
        bench.load(List.of("old"), Map.of("air", List.of("new")), NO_RULES);
        String own = layout("new", STATE).hash();
        Handle unused = air.exchange.offer(new Topic(0, "/fmu/out/state_v1", STATE, own, Bench.QOS), Mark.NONE);
        unused = bench.ros.exchange.offer(new Topic(0, IN, GO, Bench.QOS), Mark.NONE);
        bench.pass(5);
        air.publish("/fmu/out/state_v1", own, hex("01 02 03"));
        bench.ros.publish(IN, "", hex("01 00 02 00"));
        got(bench.ros.got("/fmu/out/state", ""), "0301");
        got(air.got(IN, layout("new", GO).hash()), "02000100");
        got(air.got(IN, ""), "02000100");
        got(air.got("/fmu/out/state", ""));
    }

    @Test
    public void anyPackageConvertsBetweenTwoDevices() {
        bench.define("one/my_msgs/msg/Note.msg", "string text;uint8 level");
        bench.define("two/my_msgs/msg/Note.msg", "uint16 level;string text");
        Router.Attachment board = bench.new Net("board").exchange;
        bench.load(List.of("one"), Map.of("fc", List.of("two")), NO_RULES);
        List<byte[]> notes = read("/note_v2", "my_msgs/msg/Note");
        Inlet writer = board.openDevice("b", 2).openWriter(new Topic(0, "/note_v2", "my_msgs/msg/Note", Bench.QOS), "");
        writer.publish(bench.sample(hex("02 00 00 00 78 00 07")));
        assertArrayEquals(hex("07 00 00 00 02 00 00 00 78 00"), notes.get(0));
    }
}
