package org.skybridge.types.cdr;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;

/** Values to a little-endian CDR body. */
final class CdrEncoder {
    private final ByteArrayOutputStream body = new ByteArrayOutputStream();
    private final FieldPath path = new FieldPath();

    private CdrEncoder() {}

    static byte[] encode(Struct type, Map<String, ?> value) {
        CdrEncoder encoder = new CdrEncoder();
        try {
            encoder.struct(type, value);
        } catch (RefusedException e) {
            throw encoder.path.locate(type, e);
        }
        return encoder.body.toByteArray();
    }

    private void struct(Struct type, @Nullable Object value) {
        if (!(Objects.requireNonNullElse(value, Map.of()) instanceof Map<?, ?> given)) {
            throw new RefusedException("it takes a map of the fields of " + type.name());
        }
        Set<String> names = type.fields().stream().map(Field::name).collect(Collectors.toSet());
        for (Object key : given.keySet()) {
            if (!(key instanceof String name && names.contains(name))) {
                throw new RefusedException(Words.unknown("field", String.valueOf(key), names));
            }
        }
        if (type.fields().isEmpty()) {
            put(1, 0);
        }
        for (Field field : type.fields()) {
            path.enter(field.name());
            Object member = given.get(field.name());
            member = member == null ? field.initial() : member;
            if (field.shape() == Field.Shape.SINGLE) {
                element(type, field, member);
            } else {
                list(type, field, items(field, member));
            }
            path.leave();
        }
    }

    private static List<?> items(Field field, @Nullable Object value) {
        int least = field.shape() == Field.Shape.ARRAY ? field.capacity() : 0;
        if (value == null) {
            return Collections.nCopies(least, null);
        }
        if (value instanceof List<?> list) {
            return list;
        }
        if (value instanceof String text && field.base() == BaseType.CHAR) {
            // PX4 keeps text in char[N], filled up with NULs.
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            Integer[] chars = new Integer[Math.max(least, bytes.length)];
            Arrays.setAll(chars, i -> i < bytes.length ? Byte.toUnsignedInt(bytes[i]) : 0);
            return List.of(chars);
        }
        throw new RefusedException("it takes a list");
    }

    private void list(Struct owner, Field field, List<?> items) {
        field.checkCount(items.size());
        if (field.shape() != Field.Shape.ARRAY) {
            put(Integer.BYTES, items.size());
        }
        int index = 0;
        for (Object item : items) {
            path.enter(index++);
            element(owner, field, item);
            path.leave();
        }
    }

    private void element(Struct owner, Field field, @Nullable Object value) {
        BaseType base = field.base();
        switch (base) {
            case NESTED -> struct(owner.typeOf(field), value);
            case STRING, WSTRING -> text(field, value == null ? "" : value);
            default -> put(base.bytes, value == null ? 0 : base.bits(value));
        }
    }

    private void text(Field field, Object value) {
        if (value instanceof Map || value instanceof Collection) {
            throw field.base().misfit(value);
        }
        String text = value.toString();
        field.checkText(text);
        if (field.base() == BaseType.WSTRING) {
            put(Integer.BYTES, text.length());
            text.chars().forEach(unit -> put(Integer.BYTES, unit));
        } else {
            byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
            put(Integer.BYTES, bytes.length + 1L);
            body.writeBytes(bytes);
            put(1, 0);
        }
    }

    private void put(int bytes, long bits) {
        while (body.size() % bytes != 0) {
            body.write(0);
        }
        for (int i = 0; i < bytes; i++) {
            body.write((int) (bits >>> (Byte.SIZE * i)));
        }
        if (body.size() > Sample.MAX_BYTES) {
            throw new RefusedException("the sample would have more than " + Sample.MAX_BYTES + " bytes");
        }
    }
}
