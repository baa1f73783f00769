package org.skybridge.types;

import static org.skybridge.fuzz.Target.require;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.skybridge.fuzz.Target;
import org.skybridge.types.cdr.Struct;
import org.skybridge.types.definition.DefinitionText;

/** Two messages and a service, parted by form feeds. Each is accepted or named as bad, and its defaults can be sent. */
public final class DefinitionTarget implements Target {
    static final String EVERY_KIND = """
            # A comment
            uint32 MESSAGE_VERSION = 0x2
            bool flag true
            byte[<=3] few [1, 2]
            char[3] letters
            int8 tiny -128
            string<=8 name "a \\"b\\""
            int16[] shorts
            float64[2] pair [1.5e3, nan]
            wstring<=4 wide 'é'
            string[] names ["a, b", c]
            uint64 big 18446744073709551615
            float32 real
            B[] parts
            B[2] two
            """;
    static final String PART = "uint16 n 7\nbuiltin_interfaces/Time[<=2] stamps\nwstring[] words\n";

    private static final List<String> NAMES = List.of("p/msg/A", "p/msg/B", "p/srv/S");
    private static final int LARGEST_SENT = 4096;

    static Catalog catalog(String texts) {
        String[] files = texts.split("\f", NAMES.size());
        return new Catalog(IntStream.range(0, files.length)
                .mapToObj(i -> new DefinitionText(NAMES.get(i), "file" + i, files[i]))
                .toList());
    }

    @Override
    public void accept(byte[] input) {
        Catalog catalog = catalog(new String(input, StandardCharsets.UTF_8));
        require(
                catalog.types().containsKey(NAMES.get(0)) || !catalog.problems().isEmpty(),
                "a definition has vanished");
        for (String problem : catalog.problems()) {
            require(
                    problem.matches("file\\d:\\d+: \\P{Cc}+"),
                    "a problem has no place, or a control character: " + problem);
        }
        for (Struct type : catalog.types().values()) {
            if (type.name().startsWith("p/") && type.leastBytes() <= LARGEST_SENT) {
                byte[] body = type.encode(Map.of());
                require(body.length >= type.leastBytes(), "the least size is wrong");
                require(type.fixedSize() == 0 || type.fixedSize() == body.length, "the fixed size is wrong");
                require(
                        Arrays.equals(body, type.encode(CdrTarget.decode(type, body))),
                        "the defaults do not come back");
            }
        }
    }

    @Override
    public List<byte[]> seeds() {
        return Target.texts(
                EVERY_KIND + "\f" + PART + "\fA a\n---\np/msg/B[] b\n", "std_msgs/Header h\nstring S=x\n\f\f---");
    }
}
