package org.skybridge.mavlink.dialect;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.FramePort;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;
import org.skybridge.testkit.Needs;

public class DialectTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private Dialect read(String messages) throws IOException {
        return new Dialect(List.of(Files.writeString(
                folder.getRoot().toPath().resolve("a.xml"),
                "\uFEFF<?xml version='1.0'?>\r\n<mavlink><messages>\r\n" + messages + "</messages></mavlink>")));
    }

    /** The table was made with pymavlink's parser, so this checks the two against each other. */
    @Test
    public void theTableAgreesWithMavlinksOwnDefinitions() {
        DialectReader reader = new DialectReader();
        reader.read(Needs.peer("mavlink/ardupilotmega.xml"));
        reader.read(Needs.peer("mavlink/development.xml"));
        assertTrue(reader.definitions().size() > 300);
        for (MessageDefinition definition : reader.definitions()) {
            Function<MessageLayout, List<Object>> facts =
                    layout -> List.of(layout.name(), layout.seed(), layout.baseBytes(), layout.targetSystemAt());
            assertEquals(
                    facts.apply(definition.layout()),
                    facts.apply(Objects.requireNonNull(
                            MessageLayout.builtIn(definition.layout().id()))));
        }
    }

    @Test
    public void commandsAnswersAndTransfersAreEssential() {
        Set<String> essential = new Dialect(List.of())
                .messages().stream()
                        .filter(message -> message.kind() == FramePort.Kind.ESSENTIAL)
                        .map(message -> message.layout().name())
                        .collect(Collectors.toSet());
        for (String name : List.of(
                "COMMAND_INT",
                "COMMAND_ACK",
                "SET_MODE",
                "MANUAL_CONTROL",
                "SET_POSITION_TARGET_LOCAL_NED",
                "MISSION_ITEM_INT",
                "MISSION_SET_CURRENT",
                "PARAM_VALUE",
                "PARAM_EXT_ACK",
                "FILE_TRANSFER_PROTOCOL",
                "LOG_DATA",
                "STATUSTEXT",
                "GPS_RTCM_DATA")) {
            assertTrue(name, essential.contains(name));
        }
        for (String name :
                List.of("HEARTBEAT", "ATTITUDE", "MISSION_CURRENT", "GIMBAL_DEVICE_ATTITUDE_STATUS", "PING")) {
            assertFalse(name, essential.contains(name));
        }
    }

    @Test
    public void aBadDefinitionIsRefusedWithItsLine() {
        Map.of(
                        "<message id='x' name='A'/>",
                        "a message's id",
                        "<message id='1' name='A B'/>",
                        "no name",
                        "<message id='1' name='A'><field type='int' name='a'/></message>",
                        "unknown type",
                        "<message id='1' name='A'><field type='float[64]' name='a'/></message>",
                        "longer than 255",
                        "<message id='1' name='A'>",
                        "not well-formed")
                .forEach((xml, problem) -> {
                    String refusal = assertThrows(RefusedException.class, () -> read(xml))
                            .getMessage();
                    assertTrue(refusal, refusal.contains("a.xml:3: ") && refusal.contains(problem));
                });
    }

    @Test
    public void aFrameIsDecodedWithItsCutZerosAndABuiltInIdCanHaveASecondMessage() throws IOException {
        Dialect dialect = read("""
                <message id="0" name="HEARTBEAT"><field type="uint8_t" name="type"/><field type="uint8_t" name="autopilot"/>
                <field type="uint8_t" name="base_mode"/><field type="uint32_t" name="custom_mode"/><field type="uint8_t" name="system_status"/>
                <field type="uint8_t_mavlink_version" name="v"/></message>
                <message id="253" name="STATUSTEXT"><field type="uint8_t" name="severity"/><field type="char[50]" name="text"/><extensions/>
                <field type="uint16_t" name="id"/><field type="uint8_t" name="chunk_seq"/></message>""");
        assertEquals(
                2,
                dialect.messages().stream()
                        .filter(message -> message.layout().id() == 0)
                        .count());
        ByteBuffer frame = Frames.finish(
                Frames.begin(ByteBuffer.allocate(99).order(java.nio.ByteOrder.LITTLE_ENDIAN), 0, 1, 253)
                        .put(new byte[] {6, 'h', 'i', 0, 0}),
                83);
        assertEquals(
                Map.of("severity", 6L, "text", "hi", "id", 0L, "chunk_seq", 0L),
                Objects.requireNonNull(dialect.type("mavlink/STATUSTEXT"))
                        .decode(new Sample().wrap(frame, 0, frame.limit())));
    }
}
