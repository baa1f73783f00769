package org.skybridge.record.export;

import java.io.PrintStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.types.Versions;
import org.skybridge.record.bag.BagOptions;
import org.skybridge.record.bag.Channel;
import org.skybridge.record.bag.UlogFormat;

/** Finds the definition of each channel: the recording's own, or else one from the user's folders. */
final class Decoders {
    private static final Decoder HEX = new Decoder(
            Map.of("hex", ""),
            message -> Map.of(
                    "hex",
                    HexFormat.of()
                            .formatHex(
                                    message.payload().array(),
                                    message.payload().arrayOffset(),
                                    message.payload().arrayOffset()
                                            + message.payload().limit())));

    /** For the events of a service, {@code ros2 bag} keeps the service's own text, with or without a heading. */
    private static final Pattern SERVICE_TEXT =
            Pattern.compile("(?s)(?:=++\\RSRV: \\S++\\R)?(.*?)(?m:^---[ \\t]*$)(.*)");

    private static final String EVENT_TEXT = """
            service_msgs/ServiceEventInfo info
            EventRequest[<=1] request
            EventResponse[<=1] response
            ===
            MSG: service_msgs/ServiceEventInfo
            uint8 event_type
            builtin_interfaces/Time stamp
            char[16] client_gid
            int64 sequence_number
            ===
            MSG: %1$s/EventRequest
            %2$s
            ===
            MSG: %1$s/EventResponse
            %3$s
            """;

    private final TypeStore types;
    private final BagOptions options;
    private final PrintStream err;
    private final Sample sample = new Sample();

    /** By name and text. A fleet's recording has each type on many channels. */
    private final Map<List<String>, Layout> parsed = new HashMap<>();

    private boolean loaded;

    Decoders(TypeStore types, BagOptions options, PrintStream err) {
        this.types = types;
        this.options = options;
        this.err = err;
    }

    /** The messages of a channel with no definition are given in hexadecimal, and the user is told. */
    Map<Channel, Decoder> of(List<Channel> channels) {
        Map<Channel, Decoder> decoders = new LinkedHashMap<>();
        for (Channel channel : channels) {
            try {
                decoders.put(channel, of(channel));
            } catch (RefusedException e) {
                err.println(Words.printable(channel.topic() + " is exported in hexadecimal: " + e.getMessage()));
                decoders.put(channel, HEX);
            }
        }
        return decoders;
    }

    private Decoder of(Channel channel) {
        if (channel.isUlog()) {
            UlogFormat format = UlogFormat.of(channel);
            return new Decoder(format.zeros(), message -> format.decode(message.payload()));
        }
        if (!channel.isCdr()) {
            throw new RefusedException("its messages are '" + channel.encoding() + "', not CDR");
        }
        Layout layout = layoutOf(channel);
        return new Decoder(shapeOf(layout, new HashMap<>()), message -> {
            if (!message.wrapCdr(sample)) {
                throw new RefusedException("a sample is not plain CDR");
            }
            return layout.decode(sample);
        });
    }

    private Layout layoutOf(Channel channel) {
        String whyNot = "the recording has no definition of '" + channel.type() + "'";
        // A message with no fields has an empty text.
        Matcher service = SERVICE_TEXT.matcher(channel.schema());
        boolean isEvent = channel.type().endsWith("_Event") && service.matches();
        if (isEvent
                || (channel.schemaEncoding().matches("ros2(msg|idl)")
                        && (!channel.schema().isBlank() || !channel.source().isEmpty()))) {
            try {
                String owner = channel.type().replaceFirst("/.*", "");
                List<String> text = isEvent
                        ? List.of(owner + "/Event", EVENT_TEXT.formatted(owner, service.group(1), service.group(2)))
                        : List.of(channel.type(), channel.schema());
                return parsed.computeIfAbsent(text, first -> types.parse(text.get(0), text.get(1)));
            } catch (RefusedException e) {
                whyNot = "its definition in the recording is bad (" + e.getMessage() + ")";
            }
        }
        if (!loaded) {
            loaded = true;
            options.loadTypes(types, err);
        }
        for (Layout known : types.library().ofNodes(channel.type())) {
            if (Versions.allow(known, channel.topic())) {
                return known;
            }
        }
        throw new RefusedException(whyNot + "; give its package with --types");
    }

    /** Each type's shape is made once, however many fields have it. */
    private static Map<String, Object> shapeOf(Layout layout, Map<String, Map<String, Object>> made) {
        Map<String, Object> shape = made.get(layout.name());
        if (shape == null) {
            shape = new LinkedHashMap<>();
            for (Field field : layout.fields()) {
                Object item = field.base() == BaseType.NESTED ? shapeOf(layout.typeOf(field), made) : "";
                shape.put(
                        field.name(),
                        field.shape() == Field.Shape.SINGLE
                                ? item
                                : Collections.nCopies(field.shape() == Field.Shape.ARRAY ? field.capacity() : 0, item));
            }
            made.put(layout.name(), shape);
        }
        return shape;
    }
}
