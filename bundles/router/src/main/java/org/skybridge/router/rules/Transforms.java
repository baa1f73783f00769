package org.skybridge.router.rules;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Transform;
import org.skybridge.api.route.Transform.Conversion;
import org.skybridge.api.route.Transform.Converter;
import org.skybridge.internal.core.RouterState;

/** The transforms that are installed, and what they have answered. */
public final class Transforms implements Handle {
    /** Longer than an update of a bundle or the gateway's own stop takes. */
    private static final long UPDATE_NS = 2_000_000_000L;

    private record Answer(Transform transform, List<Conversion> conversions) {}

    /** The crossings of one owner of routes. */
    public final class Crossings {
        private final Map<String, Answer> answers = new HashMap<>(2);

        /** What to make of a crossing: what a transform says, or else one route that changes nothing. */
        public List<Conversion> resolve(Transform.Crossing crossing, Transform.Findings findings) {
            String key = held.isEmpty() && installed.isEmpty() ? "" : keyOf(crossing);
            List<Conversion> waiting = held.get(key);
            if (waiting != null) {
                if (overdue && waiting.stream().anyMatch(conversion -> conversion.converter() == Converter.WAITING)) {
                    findings.raise(
                            "transform_absent",
                            crossing.from().topic().name() + " is not carried to "
                                    + crossing.to().link() + ", since the bundle that converts it has stopped",
                            "Start that bundle again.");
                }
                return waiting;
            }
            for (Transform transform : installed) {
                List<Conversion> conversions = transform.conversions(crossing, findings);
                if (conversions != null) {
                    answers.put(key, new Answer(transform, conversions));
                    answered.add(this);
                    return conversions;
                }
            }
            return List.of(new Conversion(crossing.from().topic(), crossing.to().topic(), Converter.UNCHANGED));
        }

        /** Call it before each revision, and when the owner closes. */
        public void forget() {
            answers.clear();
            answered.remove(this);
        }
    }

    /** Has the routes of calls worked out again. */
    public Runnable onRevised = () -> {};

    /** What the transforms that have gone last answered, while none has come since. It has only the API's objects. */
    private final Map<String, List<Conversion>> held = new HashMap<>();

    private final List<Transform> installed = new ArrayList<>();
    private final Set<Crossings> answered = new HashSet<>();
    private final Loop loop;
    private final Task timer;
    private boolean overdue;

    /** {@code onOverdue} is to have all routes worked out again, since a transform has not come back. */
    public Transforms(Loop loop, Runnable onOverdue) {
        this.loop = loop;
        timer = loop.task("wait for a transform", () -> {
            overdue = true;
            onOverdue.run();
        });
    }

    public Crossings crossings() {
        return new Crossings();
    }

    public List<Transform> installed() {
        return installed;
    }

    public void add(Transform transform) {
        installed.add(transform);
        held.clear();
        timer.cancel();
    }

    public void remove(Transform transform) {
        installed.remove(transform);
        answered.forEach(owner -> owner.answers.forEach((key, answer) -> {
            if (answer.transform().equals(transform)) {
                held.put(
                        key,
                        answer.conversions().stream().map(Transforms::waiting).toList());
            }
        }));
        awaitReturn();
    }

    public void handOver(RouterState state) {
        state.awaitingTransform().putAll(held);
    }

    public void adopt(RouterState state) {
        if (installed.isEmpty()) {
            held.putAll(state.awaitingTransform());
            awaitReturn();
        }
    }

    private void awaitReturn() {
        overdue = false;
        if (!held.isEmpty()) {
            timer.at(loop.nowNs() + UPDATE_NS);
        }
    }

    @Override
    public void close() {
        timer.close();
    }

    private static Conversion waiting(Conversion conversion) {
        return conversion.converter() == Converter.UNCHANGED && conversion.replies() == Converter.UNCHANGED
                ? conversion
                : new Conversion(conversion.from(), conversion.to(), Converter.WAITING, Converter.WAITING);
    }

    private static String keyOf(Transform.Crossing crossing) {
        return keyOf(crossing.from()) + " to " + keyOf(crossing.to());
    }

    private static String keyOf(Transform.End end) {
        return end.link() + "/" + end.device() + " " + end.topic().name() + " "
                + end.topic().hash();
    }
}
