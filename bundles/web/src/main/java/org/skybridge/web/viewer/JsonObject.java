package org.skybridge.web.viewer;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;

/** A JSON object from a viewer. Each getter refuses, naming the key, if the value is missing or of another kind. */
public final class JsonObject {
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(16)
                    .maxTokenCount(200_000)
                    .build())
            .build();

    private final Map<String, Object> fields = new HashMap<>();

    private JsonObject() {}

    public static JsonObject parse(String text) {
        try (JsonParser json = FACTORY.createParser(text)) {
            if (json.nextToken() == JsonToken.START_OBJECT && read(json) instanceof JsonObject object) {
                return object;
            }
            throw new RefusedException("a text message must be a JSON object");
        } catch (JsonProcessingException e) {
            throw new RefusedException("a text message is not valid JSON: " + e.getOriginalMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Object read(JsonParser json) throws IOException {
        switch (json.currentToken()) {
            case START_OBJECT -> {
                JsonObject object = new JsonObject();
                for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                    json.nextToken();
                    object.fields.put(key, read(json));
                }
                return object;
            }
            case START_ARRAY -> {
                List<Object> items = new ArrayList<>();
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    items.add(read(json));
                }
                return items;
            }
            case VALUE_STRING -> {
                return json.getText();
            }
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> {
                return json.getDoubleValue();
            }
            default -> {
                return json.currentToken();
            }
        }
    }

    public String text(String key) {
        return as(String.class, "a text", key, fields.get(key));
    }

    /** The bits of an unsigned 32-bit number. */
    public int id(String key) {
        return id(key, fields.get(key));
    }

    public List<String> texts(String key) {
        return list(key, item -> as(String.class, "a list of texts", key, item));
    }

    public List<Integer> ids(String key) {
        return list(key, item -> id(key, item));
    }

    public List<JsonObject> objects(String key) {
        return list(key, item -> as(JsonObject.class, "a list of objects", key, item));
    }

    private <T> List<T> list(String key, Function<Object, T> reader) {
        List<?> items = as(List.class, "a list", key, fields.get(key));
        return items.stream().map(reader).toList();
    }

    private static int id(String key, @Nullable Object value) {
        if (value instanceof Double number && number == (number.longValue() & 0xFFFF_FFFFL)) {
            return (int) number.longValue();
        }
        throw new RefusedException("'" + key + "' takes whole numbers from 0 to 4294967295");
    }

    private static <T> T as(Class<T> kind, String words, String key, @Nullable Object value) {
        if (value == null || !kind.isInstance(value)) {
            throw new RefusedException("'" + key + "' must be " + words);
        }
        return kind.cast(value);
    }
}
