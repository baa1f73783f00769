package org.skybridge.types.cdr;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.types.definition.Definition;

/**
 * RIHS01: the SHA-256 of a type's description. The description looks like JSON, but its spaces and its order are part
 * of the hash, and the grammar lets in no character that needs an escape.
 */
final class TypeHash {
    private static final int BOUNDED_TEXT_OFFSET = 4;
    private static final List<Field> PLACEHOLDER = List.of(new Field(
            "structure_needs_at_least_one_member", BaseType.UINT8, "", 0, Field.Shape.SINGLE, 0, null, "", 0));

    private TypeHash() {}

    static String of(Definition type, Collection<Definition> reached) {
        StringBuilder text = new StringBuilder("{\"type_description\": ");
        describe(type, text);
        text.append(", \"referenced_type_descriptions\": [");
        String separator = "";
        for (Definition other : reached) {
            describe(other, text.append(separator));
            separator = ", ";
        }
        byte[] bytes = text.append("]}").toString().getBytes(StandardCharsets.UTF_8);
        try {
            return "RIHS01_"
                    + HexFormat.of()
                            .formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void describe(Definition type, StringBuilder text) {
        text.append("{\"type_name\": \"").append(type.name()).append("\", \"fields\": [");
        String separator = "";
        for (Field field : type.fields().isEmpty() ? PLACEHOLDER : type.fields()) {
            int typeId = field.base().typeId + (field.textBound() > 0 ? BOUNDED_TEXT_OFFSET : 0);
            text.append(separator)
                    .append("{\"name\": \"")
                    .append(field.name())
                    .append("\", \"type\": {\"type_id\": ")
                    .append(typeId + field.shape().typeIdOffset)
                    .append(", \"capacity\": ")
                    .append(field.capacity())
                    .append(", \"string_capacity\": ")
                    .append(field.textBound())
                    .append(", \"nested_type_name\": \"")
                    .append(field.nested())
                    .append("\"}}");
            separator = ", ";
        }
        text.append("]}");
    }
}
