package org.skybridge.mavlink.dialect;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.mavlink.MessageLayout;

/** A message as XML defines it. It works out the layout on the wire, and decodes frames for the shell. */
final class MessageDefinition implements MessageType {
    private static final int MAX_PAYLOAD = 255;

    private final List<Field> fields;
    private final Map<String, Integer> offsets = new HashMap<>();
    private final MessageLayout layout;

    MessageDefinition(int id, String name, List<Field> fields, boolean draft) {
        this.fields = List.copyOf(fields);
        // The largest elements come first. Extensions follow as they are written, and the seed does not cover them.
        List<Field> onWire = fields.stream()
                .sorted(Comparator.comparingInt(field -> field.extension() ? 0 : -field.elementBytes()))
                .toList();
        StringBuilder signature = new StringBuilder(name + " ");
        int bytes = 0;
        int baseBytes = 0;
        for (Field field : onWire) {
            if (offsets.put(field.name(), bytes) != null) {
                throw new RefusedException(name + " has two fields named '" + field.name() + "'");
            }
            bytes += field.bytes();
            if (bytes > MAX_PAYLOAD) {
                throw new RefusedException(name + " is longer than " + MAX_PAYLOAD + " bytes");
            }
            if (!field.extension()) {
                baseBytes = bytes;
                signature.append(
                        field.type() + " " + field.name() + " " + (field.count() == 0 ? "" : (char) field.count()));
            }
        }
        int crc = signature.chars().reduce(Frames.CRC_START, Frames::crc);
        Field instance = fields.stream().filter(Field::instance).findFirst().orElse(null);
        layout = new MessageLayout(
                id,
                name,
                (crc ^ (crc >> 8)) & 0xFF,
                baseBytes,
                bytes,
                offsetOf(name.equals("MANUAL_CONTROL") ? "target" : "target_system"),
                offsetOf("target_component"),
                instance == null ? -1 : offsetOf(instance.name()),
                instance == null ? 0 : instance.bytes(),
                draft);
    }

    private int offsetOf(String field) {
        return offsets.getOrDefault(field, -1);
    }

    MessageLayout layout() {
        return layout;
    }

    @Override
    public String name() {
        return Message.PREFIX + layout.name();
    }

    @Override
    public int fixedSize() {
        return 0;
    }

    @Override
    public String hash() {
        return "";
    }

    @Override
    public int version() {
        return 0;
    }

    @Override
    public String definition() {
        return fields.stream()
                .map(field -> field.type() + (field.count() == 0 ? "" : "[" + field.count() + "]") + " " + field.name()
                        + "\n")
                .collect(Collectors.joining());
    }

    @Override
    public Map<String, Object> decode(Sample sample) {
        byte[] frame = sample.toBytes();
        boolean whole = frame.length > 0
                && frame.length >= Frames.headerBytes(frame, 0)
                && frame.length >= Frames.length(frame, 0);
        if (!whole || Frames.seed(frame, 0) != layout.seed()) {
            throw new RefusedException("its sender has another definition of " + layout.name());
        }
        Map<String, Object> values = new LinkedHashMap<>();
        fields.forEach(field -> values.put(field.name(), field.read(frame, offsetOf(field.name()))));
        return values;
    }

    @Override
    public byte[] encode(Map<String, ?> value) {
        throw new RefusedException("the gateway forwards MAVLink's messages, and makes none");
    }
}
