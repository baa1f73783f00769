package org.skybridge.types;

import static org.skybridge.fuzz.Target.require;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.fuzz.Target;
import org.skybridge.types.cdr.Struct;

/** A body is refused, or gives values that can be encoded and come back. The first byte chooses type and byte order. */
public final class CdrTarget implements Target {
    private final List<Struct> types = List.copyOf(
            DefinitionTarget.catalog(DefinitionTarget.EVERY_KIND + "\f" + DefinitionTarget.PART + "\f---\nA[] a")
                    .types()
                    .values());

    static Map<String, Object> decode(Struct type, byte[] body) {
        return type.decode(new Sample().wrap(ByteBuffer.wrap(body), 0, body.length));
    }

    @Override
    public void accept(byte[] input) {
        if (input.length == 0) {
            return;
        }
        Struct type = types.get((input[0] & 0x7F) % types.size());
        Sample sample = new Sample()
                .wrap(ByteBuffer.wrap(input), 1, input.length - 1)
                .stamp(input[0] < 0 ? Sample.Encoding.CDR_BE : Sample.Encoding.CDR_LE, 0, 0, 0);
        Map<String, Object> value;
        try {
            value = type.decode(sample);
        } catch (RefusedException e) {
            require(e.getMessage().startsWith(type.name()), "a refusal does not name its type");
            return;
        }
        // What stands for a byte that is not UTF-8 is longer than it, and may pass a string's bound.
        if (value.toString().indexOf(0xFFFD) < 0) {
            require(value.equals(decode(type, type.encode(value))), "the values do not come back");
        }
    }

    @Override
    public List<byte[]> seeds() {
        return IntStream.range(0, types.size())
                .mapToObj(i -> {
                    byte[] body = types.get(i).encode(Map.of());
                    return ByteBuffer.allocate(1 + body.length)
                            .put((byte) i)
                            .put(body)
                            .array();
                })
                .toList();
    }
}
