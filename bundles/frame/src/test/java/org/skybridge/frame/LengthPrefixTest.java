package org.skybridge.frame;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertSame;

import java.nio.ByteBuffer;
import java.util.List;
import org.junit.Test;

public class LengthPrefixTest {
    private final End end = new End(new LengthPrefixFraming(), false);

    @Test
    public void aWholeFrameIsLentFromTheInput() {
        ByteBuffer input = ByteBuffer.wrap(End.HEX.parseHex("0200aabb"));
        end.codec.decode(input, 0, 4);
        assertSame(input, end.lastView);
        assertEquals(List.of("aabb"), end.frames);
    }

    @Test
    public void anEmptyFrameDoesNotWaitForMoreBytes() {
        assertEquals(List.of("", ""), end.feed("000000").feed("00").frames);
        assertEquals(0, end.codec.pending());
    }
}
