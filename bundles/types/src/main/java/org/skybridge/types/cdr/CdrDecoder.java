package org.skybridge.types.cdr;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;

/** A CDR body to values. Every count is checked against the bytes that are left before anything is made for it. */
final class CdrDecoder {
    /** Bounds the heap that one sample costs. An array of primitives is one value. */
    static final int MAX_VALUES = 200_000;

    /** RTPS pads a payload to a multiple of four bytes. */
    private static final int MAX_PADDING = 3;

    private final ByteBuffer body;
    private final FieldPath path = new FieldPath();
    private int values;

    private CdrDecoder(Sample sample) {
        // A copy, since the lists of primitives are views of it and outlive the sample.
        body = ByteBuffer.wrap(sample.toBytes())
                .order(sample.encoding() == Sample.Encoding.CDR_BE ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }

    static Map<String, Object> decode(Struct type, Sample sample) {
        CdrDecoder decoder = new CdrDecoder(sample);
        try {
            if (sample.encoding() == Sample.Encoding.OPAQUE) {
                throw new RefusedException("the sample is not CDR");
            }
            Map<String, Object> value = decoder.struct(type);
            if (decoder.body.remaining() > MAX_PADDING) {
                throw new RefusedException("the sample has " + sample.length() + " bytes, and the type ends after "
                        + decoder.body.position());
            }
            return value;
        } catch (RefusedException e) {
            throw decoder.path.locate(type, e);
        }
    }

    private Map<String, Object> struct(Struct type) {
        Map<String, Object> value = new LinkedHashMap<>();
        if (type.fields().isEmpty()) {
            take(1, 1);
        }
        for (Field field : type.fields()) {
            path.enter(field.name());
            value.put(field.name(), field.shape() == Field.Shape.SINGLE ? element(type, field) : list(type, field));
            path.leave();
        }
        return value;
    }

    private List<Object> list(Struct owner, Field field) {
        countValue();
        long count = field.shape() == Field.Shape.ARRAY ? field.capacity() : count();
        field.checkCount(count);
        BaseType base = field.base();
        if (count == 0) {
            return List.of();
        }
        if (base.bytes > 0) {
            return new Primitives(base, body, take(base.bytes, count), (int) count);
        }
        need(count);
        List<Object> items = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            path.enter(i);
            items.add(element(owner, field));
            path.leave();
        }
        return items;
    }

    private Object element(Struct owner, Field field) {
        countValue();
        return switch (field.base()) {
            case NESTED -> struct(owner.typeOf(field));
            case STRING -> string(field);
            case WSTRING -> wideString(field);
            default -> field.base().read(body, take(field.base().bytes, 1));
        };
    }

    private String string(Field field) {
        long count = count();
        if (count == 0) {
            return "";
        }
        int start = take(1, count);
        int length = (int) count - 1;
        if (body.get(start + length) != 0) {
            throw new RefusedException("its text does not end in a NUL");
        }
        field.checkTextLength(length);
        return StandardCharsets.UTF_8.decode(body.slice(start, length)).toString();
    }

    private String wideString(Field field) {
        long count = count();
        int start = take(Integer.BYTES, count);
        char[] units = new char[(int) count];
        field.checkTextLength(units.length);
        for (int i = 0; i < units.length; i++) {
            int unit = body.getInt(start + Integer.BYTES * i);
            if (unit != (char) unit) {
                throw new RefusedException("its text is not UTF-16");
            }
            units[i] = (char) unit;
        }
        return new String(units);
    }

    private long count() {
        return Integer.toUnsignedLong(body.getInt(take(Integer.BYTES, 1)));
    }

    /** Aligns, steps over the items and returns where they start. */
    private int take(int itemBytes, long count) {
        int padding = -body.position() & (itemBytes - 1);
        need(padding + itemBytes * count);
        int start = body.position() + padding;
        body.position(start + (int) (itemBytes * count));
        return start;
    }

    private void need(long bytes) {
        if (bytes > body.remaining()) {
            throw new RefusedException("it needs " + bytes + " bytes, and the sample has " + body.remaining()
                    + " left of " + body.limit());
        }
    }

    private void countValue() {
        if (++values > MAX_VALUES) {
            throw new RefusedException("the sample has more than " + MAX_VALUES + " values");
        }
    }

    /** Boxes an element only when it is asked for, so that an image costs no more than its bytes. */
    private static final class Primitives extends AbstractList<Object> {
        private final BaseType base;
        private final ByteBuffer body;
        private final int start;
        private final int size;

        Primitives(BaseType base, ByteBuffer body, int start, int size) {
            this.base = base;
            this.body = body;
            this.start = start;
            this.size = size;
        }

        @Override
        public Object get(int index) {
            return base.read(body, start + base.bytes * Objects.checkIndex(index, size));
        }

        @Override
        public int size() {
            return size;
        }
    }
}
