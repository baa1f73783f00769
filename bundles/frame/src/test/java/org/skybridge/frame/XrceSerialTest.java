package org.skybridge.frame;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.wire.FrameHandler.Fault;

public class XrceSerialTest {
    private static final String PING = "8000000002010800000afffd02000000";
    private static final String FRAMED = "7e01001000" + PING + "cf12";

    private final End agent = new End(new XrceSerialFraming(), false);
    private final End client = new End(new XrceSerialFraming(), true);

    @Test
    public void theClientFramesAPingAsPx4Does() {
        assertEquals(FRAMED, client.encode(PING));
    }

    @Test
    public void theAgentAnswersWhicheverAddressTheDeviceUsed() {
        for (Map.Entry<String, Integer> device :
                Map.of("00", 0, "01", 1, "7d5e", 0x7E, "ff", 255).entrySet()) {
            agent.addresses.clear();
            agent.feed("7e" + device.getKey() + FRAMED.substring(4));
            assertEquals(List.of(device.getValue()), agent.addresses);
            assertEquals("7e00" + device.getKey() + FRAMED.substring(6), agent.encode(PING, device.getValue()));
        }
    }

    @Test
    public void framesForOthersAreDropped() {
        agent.feed("7e0102" + FRAMED.substring(6));
        client.feed(FRAMED).feed("7e0501" + FRAMED.substring(6));
        assertEquals(Map.of(Fault.WRONG_ADDRESS, 23), agent.faults);
        assertEquals(Map.of(Fault.WRONG_ADDRESS, 46), client.faults);
        assertTrue(agent.frames.isEmpty() && client.frames.isEmpty());
    }

    @Test
    public void eachKindOfWasteHasItsName() {
        agent.feed("aabb" + FRAMED.substring(0, 20) + FRAMED.replace("cf12", "cf13") + "cc" + FRAMED);
        assertEquals(Map.of(Fault.NOISE, 3, Fault.CUT_FRAME, 10, Fault.BAD_CRC, 23), agent.faults);
        assertEquals(List.of(PING), agent.frames);
    }

    @Test
    public void aFlagAfterAnEscapeStartsAFrame() {
        agent.feed("7e01001000807d" + FRAMED);
        assertEquals(Map.of(Fault.CUT_FRAME, 7), agent.faults);
        assertEquals(List.of(PING), agent.frames);
    }

    @Test
    public void aFlagBeforeZerosIsNoFrame() {
        assertEquals(Map.of(Fault.NOISE, 7), agent.feed("7e000000000000").faults);
    }

    @Test
    public void aFrameWithoutEscapesIsLentFromTheInput() {
        ByteBuffer input = ByteBuffer.wrap(End.HEX.parseHex(client.encode("11".repeat(5000))));
        agent.codec.decode(input, 0, input.capacity());
        assertSame(input, agent.lastView);
    }
}
