package org.skybridge.shell.format;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.nio.ByteBuffer;
import java.util.List;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.types.TypeLibrary;

public class ConstantNamesTest {
    private final MessageType type = new TypeLibrary("").parse("p/msg/Status", """
            uint8 arming_state
            uint8 ARMING_STATE_ARMED = 2
            uint8 nav_state
            uint8 NAVIGATION_STATE_AUTO = 2
            uint8 warning # [@enum ALARM] what is wrong
            uint8 ALARM_LOW = 2
            uint8 mode
            uint8 MODE_A = 2
            uint8 MODE_B = 2
            uint8 fault # a bit mask
            uint8 FAULT_HOT = 2
            uint8 arming
            uint32 command
            uint16 CMD_TAKEOFF = 22
            string text
            Part[] parts
            ================================================================================
            MSG: p/Part
            int8 status
            int8 STATUS_LOST = -1
            """);

    private EchoedSample echoed(String value) {
        byte[] body = ValueEncoder.ofYaml(type, value);
        return EchoedSample.of(
                        TopicId.toLocal("/a"),
                        type.name(),
                        type,
                        new Sample().wrap(ByteBuffer.wrap(body), 0, body.length),
                        0)
                .labelled(type, new ConstantNames());
    }

    @Test
    public void anyConstantMayBeTypedAndOnlyCertainOnesArePrinted() {
        assertEquals(
                """
                arming_state: 2 # ARMING_STATE_ARMED
                nav_state: 2 # NAVIGATION_STATE_AUTO
                warning: 2 # ALARM_LOW
                mode: 2
                fault: 2
                arming: 2
                command: 22
                text: "MODE_A"
                parts:
                - status: -1 # STATUS_LOST
                """,
                echoed("{arming_state: ARMING_STATE_ARMED, nav_state: 2, warning: 2, mode: MODE_B, fault: 2, arming: 2,"
                                + " command: CMD_TAKEOFF, text: MODE_A, parts: [{status: STATUS_LOST}]}")
                        .body());
        assertEquals(
                "command: unknown constant 'CMD_TAKOFF'; did you mean 'CMD_TAKEOFF'?",
                assertThrows(RefusedException.class, () -> echoed("{command: CMD_TAKOFF}"))
                        .getMessage());
    }

    @Test
    public void chosenFieldsArePrintedOnOneLine() {
        EchoedSample sample = echoed("{command: 22, parts: [{status: -1}]}");
        assertEquals("22\n", sample.only(new FieldPaths(List.of("command"))).line());
        assertEquals(
                "{parts[0].status: -1, parts[1]: null} # STATUS_LOST\n",
                sample.only(new FieldPaths(List.of("parts[0].status", "parts[1]")))
                        .line());
        for (String bad : List.of("comand", "command.x", "parts.status", "parts[", "")) {
            assertThrows(bad, RefusedException.class, () -> sample.only(new FieldPaths(List.of(bad))));
        }
    }
}
