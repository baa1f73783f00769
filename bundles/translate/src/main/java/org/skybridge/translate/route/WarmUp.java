package org.skybridge.translate.route;

import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Transform;
import org.skybridge.api.route.Transform.End;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Versions;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.device.FormatMessages;

/**
 * Plans the routes of a made-up device on the caller's thread, so that the loop need not load and link that code when
 * the first real one connects. It only reads the table, and converts no sample.
 */
public final class WarmUp {
    /** A writer or a reader that no router has. */
    private static final class Detached implements Transform.Endpoint {
        private final End end;
        private final boolean writes;
        private @Nullable Predicate<Sample> filter;

        Detached(End end, boolean writes) {
            this.end = end;
            this.writes = writes;
        }

        void publish(Sample sample) {
            var unused = Objects.requireNonNull(filter).test(sample);
        }

        @Override
        public End end() {
            return end;
        }

        @Override
        public boolean isWriter() {
            return writes;
        }

        @Override
        public void filter(@Nullable Predicate<Sample> next) {
            filter = next;
        }

        @Override
        public void revise() {}

        @Override
        public void identify(String hash) {}

        @Override
        public boolean send(Sample sample, long expiresNs) {
            return false;
        }
    }

    private final Translator translator;
    private final String link;
    private final List<Detached> endpoints = new ArrayList<>();

    private WarmUp(TranslationTable table) {
        translator = new Translator(idle(Loop.class), table, line -> {});
        link = table.library.links().keySet().stream().findFirst().orElse("device");
    }

    /** Takes the type with the most layouts, and returns how many routes it has planned. */
    public static int run(TranslationTable table) {
        return table.library.releases().stream()
                .flatMap(release -> release.values().stream())
                .max(Comparator.comparing((Layout layout) -> layout.name().startsWith(Versions.PX4 + "msg/"))
                        .thenComparingInt(layout -> table.distinct(table.library.known("", layout.name()))
                                .size()))
                .map(layout -> new WarmUp(table)
                        .connect(layout, layout.name().startsWith(Versions.PX4) ? table.px4Hash(layout) : 0))
                .orElse(0);
    }

    private int connect(Layout layout, int hash) {
        String name = Versions.named("/fmu/in/sample", layout.version());
        attach(name, layout.name(), false);
        attach("/question", FormatMessages.REQUEST, false);
        Detached reports = attach(name, layout.name(), true);
        Detached answers = attach("/answer", FormatMessages.RESPONSE, true);
        int routes = plan();
        reports.publish(new Sample().wrap(ByteBuffer.allocate(layout.fixedSize()), 0, layout.fixedSize()));
        answers.publish(FormatMessages.response("sample", hash));
        return routes + plan();
    }

    private Detached attach(String name, String type, boolean writes) {
        Detached endpoint = new Detached(new End(link, "", new Topic(0, name, type, Qos.DEFAULT)), writes);
        endpoints.add(endpoint);
        var unused = translator.attach(endpoint);
        return endpoint;
    }

    private int plan() {
        int routes = 0;
        for (Detached endpoint : endpoints) {
            End nodes = new End("nodes", null, endpoint.end.topic());
            var crossing = endpoint.writes
                    ? new Transform.Crossing(endpoint.end, nodes, false, false)
                    : new Transform.Crossing(nodes, endpoint.end, false, true);
            routes += Objects.requireNonNullElse(
                            translator.conversions(crossing, (code, problem, advice) -> {}), List.of())
                    .size();
        }
        return routes;
    }

    /** A loop whose clock stands still, or one of its tasks, which never run. */
    private static <T> T idle(Class<T> type) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getReturnType() == Task.class ? idle(Task.class) : (Object) 1L));
    }
}
