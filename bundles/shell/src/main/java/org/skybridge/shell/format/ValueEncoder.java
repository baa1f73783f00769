package org.skybridge.shell.format;

import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.types.MessageType;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.resolver.ScalarResolver;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Makes a CDR body of the VALUE that {@code sky:pub} is given. */
public final class ValueEncoder {
    /** Leaves scalars to their field's type, so that {@code 1.10} stays what it is in a string. */
    private static final class Verbatim extends CoreSchema {
        private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

        @Override
        public ScalarResolver getScalarResolver() {
            return (text, plain) -> plain && NULLS.contains(text) ? Tag.NULL : Tag.STR;
        }
    }

    private ValueEncoder() {}

    public static byte[] ofYaml(MessageType type, String value) {
        if (!(parse(value) instanceof Map<?, ?> fields)) {
            throw new RefusedException("VALUE must name fields, as in {data: hello}; {} gives the defaults");
        }
        Map<String, @Nullable Object> named = new LinkedHashMap<>();
        fields.forEach((field, content) -> named.put(String.valueOf(field), content));
        return type.encode(ConstantNames.resolve(type, named));
    }

    public static byte[] ofHex(String value) {
        try {
            return HexFormat.of().parseHex(value.replaceAll("\\s", ""));
        } catch (IllegalArgumentException e) {
            throw new RefusedException("with --hex, VALUE is pairs of hexadecimal digits: " + e.getMessage(), e);
        }
    }

    private static @Nullable Object parse(String value) {
        LoadSettings settings = LoadSettings.builder()
                .setLabel("VALUE")
                .setSchema(new Verbatim())
                .setMaxAliasesForCollections(0)
                .build();
        try {
            return new Load(settings).loadFromString(value);
        } catch (YamlEngineException e) {
            throw new RefusedException(
                    "VALUE is neither YAML nor JSON: "
                            + String.valueOf(e.getMessage()).replaceAll("\\s+", " "),
                    e);
        } catch (StackOverflowError e) {
            throw new RefusedException("VALUE is nested too deeply", e);
        }
    }
}
