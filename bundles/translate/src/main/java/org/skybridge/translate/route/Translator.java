package org.skybridge.translate.route;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.device.DeviceLayouts;
import org.skybridge.translate.device.FormatMessages;
import org.skybridge.translate.device.FormatProbe;

/** The transform. It follows each device's layouts, and plans each crossing with what is known then. */
public final class Translator implements Transform {
    private record DeviceName(String link, String device) {}

    private final Loop loop;
    private final Consumer<String> log;
    private final Map<DeviceName, DeviceLayouts> devices = new HashMap<>();
    private final Set<String> logged = new HashSet<>();
    private TranslationTable table;

    /** The log is told once of each pair of layouts that is converted between two links. */
    public Translator(Loop loop, TranslationTable table, Consumer<String> log) {
        this.log = line -> {
            if (logged.add(line)) {
                log.accept(line);
            }
        };
        this.loop = loop;
        this.table = table;
    }

    /** Takes other definitions or rules. The router is then to ask again. */
    public void use(TranslationTable next) {
        table = next;
        logged.clear();
        devices.values().forEach(device -> device.use(next));
    }

    @Override
    public Handle attach(Endpoint endpoint) {
        End end = endpoint.end();
        DeviceName name = new DeviceName(end.link(), Objects.requireNonNull(end.device()));
        DeviceLayouts device = devices.computeIfAbsent(name, unused -> new DeviceLayouts(loop, end.link(), table));
        Handle attached = device.attach(endpoint);
        return () -> {
            attached.close();
            if (device.isEmpty()) {
                devices.remove(name);
                device.probe.close();
            }
        };
    }

    @Override
    public @Nullable List<Conversion> conversions(Crossing crossing, Findings findings) {
        Topic from = crossing.from().topic();
        Topic to = crossing.to().topic();
        DeviceLayouts asked = deviceAt(crossing.to());
        if (to.type().equals(FormatMessages.REQUEST) && asked != null) {
            return List.of(new Conversion(from, to, new Questions(asked.probe)));
        }
        if (from.type().equals(FormatMessages.RESPONSE)
                && table.library.releases().size() > 1) {
            return List.of(new Conversion(from, to, new HashAnswers(table, crossing)));
        }
        return new Planner(table, this::deviceAt, crossing, log).plan(findings);
    }

    private @Nullable DeviceLayouts deviceAt(End end) {
        return end.device() == null ? null : devices.get(new DeviceName(end.link(), end.device()));
    }

    /** Passes a node's questions on, and has the probe keep still for their answers. */
    private record Questions(FormatProbe probe) implements Converter {
        @Override
        public @Nullable Sample convert(Sample sample) {
            probe.onNodeAsks();
            return sample.length() == FormatMessages.REQUEST_BYTES ? sample : null;
        }

        @Override
        public String refusal() {
            return "it does not have the size of a MessageFormatRequest";
        }
    }
}
