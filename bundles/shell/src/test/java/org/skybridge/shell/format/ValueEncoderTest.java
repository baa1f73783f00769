package org.skybridge.shell.format;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.types.TypeLibrary;

public class ValueEncoderTest {
    private final TypeLibrary types = new TypeLibrary("");

    private Object sent(String typeName, String data) {
        MessageType type = types.find("std_msgs/msg/" + typeName);
        byte[] body = ValueEncoder.ofYaml(type, "{data: " + data + "}");
        return type.decode(new Sample().wrap(ByteBuffer.wrap(body), 0, body.length))
                .get("data");
    }

    @Test
    public void textThatLooksLikeANumberStaysText() {
        for (String text : List.of("1.10", "007", "0x10", "1e3", "True", ".inf")) {
            assertEquals(text, sent("String", text));
        }
        assertEquals("null", sent("String", "'null'"));
        assertEquals("", sent("String", "null"));
    }

    @Test
    public void numbersAreReadInEachOfYamlsSpellings() {
        Map.of("0x10", 16L, "0o17", 15L, "+7", 7L, "-007", -7L, "~", 0L)
                .forEach((text, number) -> assertEquals(number, sent("Int32", text)));
        Map.of(".5", 0.5, "1.", 1.0, "-1E3", -1e3, "+.Inf", Double.POSITIVE_INFINITY, ".NaN", Double.NaN)
                .forEach((text, number) -> assertEquals(number, sent("Float64", text)));
        assertEquals(true, sent("Bool", "True"));
    }

    @Test
    public void aNumberTooLargeOrANestingTooDeepIsRefused() {
        assertThrows(RefusedException.class, () -> sent("Float64", "1e400"));
        assertThrows(RefusedException.class, () -> sent("String", "[".repeat(100_000) + "]".repeat(100_000)));
    }
}
