package org.skybridge.types;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.Test;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.types.definition.DefinitionText;

public class CdrTest {
    static Sample sample(byte[] body) {
        return new Sample().wrap(ByteBuffer.wrap(body), 0, body.length);
    }

    private static Sample sample(String hex) {
        return sample(HexFormat.of().parseHex(hex));
    }

    private static MessageType type(String text) {
        Catalog catalog = new Catalog(List.of(
                new DefinitionText("p/msg/T", "T.msg", text),
                new DefinitionText("p/msg/Odd", "Odd.msg", "uint8 a\nuint32 b\nuint8 c"),
                new DefinitionText("p/msg/None", "None.msg", "")));
        assertEquals(List.of(), catalog.problems());
        return catalog.types().get("p/msg/T");
    }

    private static String encoded(String text, Map<String, ?> value) {
        return HexFormat.of().formatHex(type(text).encode(value));
    }

    private static String refusal(String text, Map<String, ?> value) {
        return assertThrows(RefusedException.class, () -> type(text).encode(value))
                .getMessage();
    }

    private static String refusal(String text, Sample sample) {
        return assertThrows(RefusedException.class, () -> type(text).decode(sample))
                .getMessage();
    }

    @Test
    public void elementsOfOneArrayDifferInPadding() {
        for (int count = 1; count < 20; count++) {
            MessageType type = type("Odd[" + count + "] odd\nfloat64 last");
            assertEquals(type.encode(Map.of()).length, type.fixedSize());
        }
        assertEquals(9 + 8, type("Odd[2] odd").fixedSize());
        assertEquals(0, type("string<=3[2] text").fixedSize());
    }

    @Test
    public void aWideStringHasFourBytesForEachUnitInBothOrders() {
        assertEquals("03000000e90000003dd8000000de0000", encoded("wstring w", Map.of("w", "é😀")));
        Sample bigEndian = sample("00000003000000e90000d83d0000de00").stamp(Sample.Encoding.CDR_BE, 0, 0, 0);
        assertEquals(Map.of("w", "é😀"), type("wstring w").decode(bigEndian));
    }

    @Test
    public void hostileCountsAreRefusedByField() {
        for (String element : List.of("uint8[]", "float64[]", "string", "wstring", "string[]", "None[]", "Odd[<=2]")) {
            for (String count : List.of("ffffffff", "ffffff7f", "00000020")) {
                assertTrue(refusal(element + " x", sample(count + "00000000")).startsWith("p/msg/T, field x: "));
            }
        }
    }

    @Test
    public void theValuesOfOneSampleAreBoundedButAnImageIsOne() {
        byte[] body = ByteBuffer.allocate(4 + 1_000_000)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(1_000_000)
                .array();
        assertTrue(refusal("None[] x", sample(body)).endsWith("more than 200000 values"));
        assertEquals(
                1_000_000, ((List<?>) type("uint8[] x").decode(sample(body)).get("x")).size());
    }

    @Test
    public void allowsPaddingButNotAnotherTypesBytes() {
        assertEquals(Map.of("x", 7L), type("uint8 x").decode(sample("07000000")));
        assertEquals(
                "p/msg/T: the sample has 5 bytes, and the type ends after 1", refusal("uint8 x", sample("0700000000")));
        assertEquals("p/msg/T, field s: its text does not end in a NUL", refusal("string s", sample("0100000041")));
        assertEquals(
                "p/msg/T: the sample is not CDR",
                refusal("uint8 x", sample("07").stamp(Sample.Encoding.OPAQUE, 0, 0, 0)));
    }

    @Test
    public void aWrongValueIsRefusedByItsPath() {
        assertEquals(
                "p/msg/T, field odd[1].a: '256' does not fit uint8",
                refusal("Odd[] odd", Map.of("odd", List.of(Map.of(), Map.of("a", 256)))));
        assertEquals("p/msg/T: unknown field 'yew'; did you mean 'yaw'?", refusal("int8 yaw", Map.of("yew", 1)));
        assertEquals("p/msg/T, field x: '1.5' does not fit int8", refusal("int8 x", Map.of("x", 1.5)));
        assertEquals("p/msg/T, field x: '-129' does not fit int8", refusal("int8 x", Map.of("x", -129)));
        assertEquals("p/msg/T, field x: '1.0E39' does not fit float32", refusal("float32 x", Map.of("x", 1e39)));
        assertEquals("p/msg/T, field x: it takes 2 elements, not 1", refusal("int8[2] x", Map.of("x", List.of(1))));
        assertEquals("p/msg/T, field x: its text may be 1 long, not 2", refusal("string<=1 x", Map.of("x", "é")));
        assertEquals("p/msg/T, field x: it takes a map of the fields of p/msg/Odd", refusal("Odd x", Map.of("x", 1)));
    }

    @Test
    public void takesValuesAsPeopleWriteThem() {
        assertEquals("68690000", encoded("char[4] text", Map.of("text", "hi")));
        assertEquals("0000c07f000080ff", encoded("float32[2] x", Map.of("x", List.of("nan", "-inf"))));
        assertEquals("1f0805f6", encoded("int8[4] x [0x1F, 0o10, 0b101, -010]", Map.of()));
        assertEquals("04000000612c62000200000063" + "00", encoded("string[2] x ['a,b', c]", Map.of()));
    }
}
