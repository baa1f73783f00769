package org.skybridge.frame;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.Test;
import org.skybridge.api.wire.FrameHandler.Fault;
import org.skybridge.api.wire.Framing;

public class ZenohSerialTest {
    private static final String INIT = "020101010101010100";
    private static final String INIT_ACK = "020301010101010100";
    private static final String RESET = "020401010101010100";
    private static final String KEEP_ALIVE = "04";
    private static final String FRAMED = "0102010604ba6c6af800";

    private final End listener = new End(new ZenohSerialFraming(), false);
    private final End dialler = new End(new ZenohSerialFraming(), true);

    @Test
    public void codecsThatWereNotGreetedJustCarryData() {
        for (End end : List.of(listener, dialler)) {
            assertEquals(FRAMED, end.encode(KEEP_ALIVE));
            assertEquals(List.of(KEEP_ALIVE), end.feed(FRAMED).frames);
            assertEquals("", end.takeSent());
        }
    }

    @Test
    public void theListenerDrawsAnInitFromADeviceThatSpokeTooEarly() {
        listener.codec.greet();
        assertEquals(RESET, listener.takeSent());
    }

    @Test
    public void eachInitRestartsTheSessionAndIsAcknowledged() {
        listener.feed(INIT + FRAMED + INIT);
        assertEquals(2, listener.restarts);
        assertEquals(INIT_ACK + INIT_ACK, listener.takeSent());
    }

    @Test
    public void theInitThatACrossingResetDrawsIsNotAcknowledgedTwice() {
        listener.codec.greet();
        assertEquals(RESET + INIT_ACK, listener.feed(INIT + INIT).takeSent());
        assertEquals(INIT_ACK, listener.feed(INIT).takeSent());
    }

    @Test
    public void anInitAfterAnythingElseIsANewStart() {
        for (String between : List.of(FRAMED, "aabb00", "aabb")) {
            listener.codec.greet();
            assertEquals(
                    RESET + INIT_ACK + INIT_ACK,
                    listener.feed(INIT + between + INIT).takeSent());
        }
    }

    @Test
    public void anInitIsFoundBehindBootMessages() {
        listener.feed("626f6f740d0a" + INIT);
        assertEquals(INIT_ACK, listener.takeSent());
        assertEquals(Map.of(Fault.NOISE, 6), listener.faults);
    }

    @Test
    public void dataThatEndsLikeAnInitIsData() {
        listener.feed(dialler.encode("11" + INIT));
        assertEquals(List.of("11" + INIT), listener.frames);
        assertEquals(0, listener.restarts);
    }

    @Test
    public void damagedFlagsRestartNothing() {
        listener.feed("030101" + FRAMED.substring(6));
        assertEquals(0, listener.restarts);
        assertEquals(Set.of(Fault.NOISE), listener.faults.keySet());
    }

    @Test
    public void theFirstFrameWaitsForTheAcknowledgementThroughAReset() {
        dialler.codec.greet();
        assertEquals("", dialler.encode(KEEP_ALIVE));
        assertEquals(INIT, dialler.takeSent());
        assertEquals(INIT, dialler.feed(RESET).takeSent());
        assertEquals(FRAMED, dialler.feed(INIT_ACK + INIT_ACK).takeSent());
        assertEquals(FRAMED, dialler.encode(KEEP_ALIVE));
        assertEquals(0, dialler.restarts);
    }

    @Test
    public void aProtocolThatTriesAgainRepeatsTheInit() {
        dialler.codec.greet();
        dialler.takeSent();
        dialler.encode("aa");
        assertEquals(INIT, dialler.encode(KEEP_ALIVE));
        assertEquals(FRAMED, dialler.feed(INIT_ACK).takeSent());
    }

    @Test
    public void dataBeforeTheAcknowledgementIsNotDelivered() {
        dialler.codec.greet();
        assertEquals(List.of(), dialler.feed(FRAMED).frames);
        assertEquals(Map.of(Fault.WRONG_ADDRESS, 10), dialler.faults);
    }

    @Test
    public void aResetInASessionRestartsTheDialler() {
        assertEquals(INIT, dialler.feed(RESET).takeSent());
        assertEquals(1, dialler.restarts);
        assertEquals("", dialler.encode(KEEP_ALIVE));
    }

    @Test
    public void greetingsThatCrossStillOpenOneSession() {
        listener.codec.greet();
        dialler.codec.greet();
        dialler.encode(KEEP_ALIVE);
        for (int round = 0; round < 3; round++) {
            listener.feed(dialler.takeSent());
            dialler.feed(listener.takeSent());
            if (round == 1) {
                listener.restarts = 0;
            }
        }
        assertEquals(List.of(KEEP_ALIVE), listener.frames);
        assertEquals(0, listener.restarts + dialler.restarts);
        assertEquals("", dialler.takeSent() + listener.takeSent());
    }

    @Test
    public void anEchoOfItsOwnSignalsIsNotAnswered() {
        assertEquals(
                "",
                listener.feed(RESET + INIT_ACK).takeSent() + dialler.feed(INIT).takeSent());
        assertEquals(Map.of(Fault.WRONG_ADDRESS, 18), listener.faults);
    }

    @Test
    public void eachKindOfWasteHasItsName() {
        listener.feed("00" + "aabb00" + FRAMED.replace("ba", "bb") + FRAMED);
        assertEquals(Map.of(Fault.NOISE, 4, Fault.BAD_CRC, 10), listener.faults);
        assertEquals(List.of(KEEP_ALIVE), listener.frames);
    }

    @Test
    public void bytesWithoutADelimiterDoNotPileUp() {
        listener.feed("55".repeat(300_000));
        assertTrue(listener.codec.pending() <= Framing.MAX_ENCODED);
        listener.feed("00" + FRAMED);
        assertEquals(300_001, listener.faultBytes());
        assertTrue(listener.faults.containsKey(Fault.OVERSIZE_FRAME));
        assertEquals(List.of(KEEP_ALIVE), listener.frames);
    }
}
