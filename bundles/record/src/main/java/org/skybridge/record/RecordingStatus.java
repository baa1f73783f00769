package org.skybridge.record;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.skybridge.internal.text.Words;

/**
 * A recording as it stands.
 *
 * @param problem why it failed, or empty
 * @param samples those in the file
 * @param missed by reason
 * @param undefined the types that have no definition in the file
 */
record RecordingStatus(
        State state,
        String file,
        String problem,
        int topics,
        long samples,
        long bytes,
        Map<String, Long> missed,
        List<String> undefined) {
    static final RecordingStatus IDLE = new RecordingStatus(State.IDLE, "", "", 0, 0, 0, Map.of(), List.of());

    private static final int TYPES_SHOWN = 3;

    enum State {
        IDLE,
        RECORDING,
        STOPPING,
        STOPPED,
        FAILED;

        String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    String text() {
        if (state == State.IDLE) {
            return "not recording";
        }
        String text =
                state.word() + ": " + file + ", " + Words.count(topics, "topic") + ", " + Words.count(samples, "sample")
                        + ", " + bytes + " bytes, missed " + (missed.isEmpty() ? "none" : missed);
        if (!problem.isEmpty()) {
            text += "; " + problem;
        }
        if (!undefined.isEmpty()) {
            text += "; no definition of "
                    + String.join(", ", undefined.stream().limit(TYPES_SHOWN).toList())
                    + (undefined.size() > TYPES_SHOWN ? " and " + (undefined.size() - TYPES_SHOWN) + " more" : "")
                    + " (viewers need one: add its folder under types:)";
        }
        return Words.printable(text);
    }

    String json() throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.setHighestNonEscapedChar('~');
            json.writeStartObject();
            json.writeStringField("state", state.word());
            json.writeStringField("file", file);
            json.writeStringField("problem", problem);
            json.writeNumberField("topics", topics);
            json.writeNumberField("samples", samples);
            json.writeNumberField("bytes", bytes);
            json.writeObjectFieldStart("missed");
            for (Map.Entry<String, Long> reason : missed.entrySet()) {
                json.writeNumberField(reason.getKey(), reason.getValue());
            }
            json.writeEndObject();
            json.writeFieldName("undefined");
            json.writeArray(undefined.toArray(String[]::new), 0, undefined.size());
            json.writeEndObject();
        }
        return text.toString();
    }
}
