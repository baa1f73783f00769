package org.skybridge.translate.device;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.types.Versions;

/**
 * Asks one PX4 for the hash of each type. The firmware's queue holds one question, so this asks one at a time, and
 * keeps still while a node asks. Its own answers are told by their name, and reach no node.
 */
public final class FormatProbe implements Handle {
    private static final String PREFIX = "skybridge/";
    private static final long MS = 1_000_000;

    /**
     * For how many retries a silent firmware may keep commands waiting, which is well within the default {@code
     * max_age}. They are counted, so that a stall of the gateway does not pass for the firmware's silence.
     */
    private static final int PATIENT_RETRIES = 3;

    private static final long RETRY_NS = 100 * MS;
    private static final long SLOW_RETRY_NS = 1000 * MS;
    private static final int MAX_UNANSWERED = 30;

    /** Hears what the probe learns. */
    interface Listener {
        /** The hash is null if the firmware does not know the type by any of its names. */
        void onAnswer(String type, @Nullable Integer hash);

        void onPatienceChanged();
    }

    private final Loop loop;
    private final Listener listener;
    private final Task asking;
    private final Task patience;

    /** For each type that has no answer yet, the uORB topics to ask for. */
    private final Map<String, List<String>> open = new LinkedHashMap<>();

    private final Set<String> seen = new HashSet<>();
    /** The types that commands wait for are asked first, and then those whose samples flow. */
    private final Set<String> awaited = new LinkedHashSet<>();

    private final Set<String> flowing = new LinkedHashSet<>();

    private Transform.@Nullable Endpoint requests;
    private int nodesQuestions;
    private int silentRetries;
    private long nodeAsksUntilNs;
    private int unanswered;
    private boolean patient = true;

    FormatProbe(Loop loop, Listener listener) {
        this.loop = loop;
        this.listener = listener;
        asking = loop.task("ask for layouts", this::ask);
        patience = loop.task("wait for layouts", this::onSilence);
    }

    /** The device's reader of questions, or null once it has closed. */
    void askThrough(Transform.@Nullable Endpoint reader) {
        requests = reader;
        asking.by(loop.nowNs());
    }

    boolean canAsk() {
        return requests != null;
    }

    /** The device is still starting, or is answering, so that more may soon be known. */
    boolean isPatient() {
        return patient;
    }

    void onProgress() {
        if (patient) {
            silentRetries = 0;
            patience.at(loop.nowNs() + RETRY_NS);
        }
    }

    /** The firmware has shown that it was only slow, so the open answers are worth waiting for again. */
    void expectAnswers() {
        if (!patient && canAsk() && !open.isEmpty()) {
            patient = true;
            unanswered = 0;
            asking.by(loop.nowNs());
            listener.onPatienceChanged();
        }
        onProgress();
    }

    private void onSilence() {
        if (++silentRetries < PATIENT_RETRIES) {
            patience.at(loop.nowNs() + RETRY_NS);
        } else {
            patient = false;
            listener.onPatienceChanged();
        }
    }

    void want(String type, String topic) {
        String name = Versions.named(topic.substring(topic.lastIndexOf('/') + 1), 0);
        List<String> names = Stream.of(name, FormatMessages.uorbTopicOf(type))
                .distinct()
                .filter(each -> FormatMessages.fits(PREFIX + each))
                .collect(Collectors.toCollection(ArrayList::new));
        if (!names.isEmpty() && seen.add(type)) {
            if (open.isEmpty()) {
                asking.by(loop.nowNs());
            }
            open.put(type, names);
        }
    }

    boolean isOpen(String type) {
        return open.containsKey(type);
    }

    /** A command or a call waits for this type's answer. */
    void onAwaited(String type) {
        awaited.add(type);
    }

    void onFlowing(String type) {
        flowing.add(type);
    }

    public void onNodeAsks() {
        nodesQuestions = loop.nowNs() < nodeAsksUntilNs ? nodesQuestions + 1 : 1;
        nodeAsksUntilNs = loop.nowNs() + RETRY_NS;
    }

    /** Learns from any answer, and returns whether it is for a node. */
    boolean onResponse(Sample sample) {
        FormatMessages.Answer answer = FormatMessages.answer(sample);
        if (answer == null) {
            return true;
        }
        unanswered = 0;
        boolean forNode = !answer.name().startsWith(PREFIX);
        if (forNode && --nodesQuestions == 0) {
            // A node's next question comes after ours, and so it is ours that the firmware's queue may lose.
            nodeAsksUntilNs = 0;
            asking.at(loop.nowNs());
        }
        for (String type : List.copyOf(open.keySet())) {
            List<String> names = Objects.requireNonNull(open.get(type));
            if (names.get(0).equals(answer.uorbTopic())) {
                names.remove(0);
                asking.at(loop.nowNs());
                if (answer.success() || names.isEmpty()) {
                    open.remove(type);
                    listener.onAnswer(type, answer.success() ? answer.hash() : null);
                }
                expectAnswers();
            }
        }
        return forNode;
    }

    private void ask() {
        long nowNs = loop.nowNs();
        if (requests == null || open.isEmpty() || unanswered >= MAX_UNANSWERED) {
            return;
        }
        if (nowNs < nodeAsksUntilNs) {
            asking.at(nodeAsksUntilNs);
            return;
        }
        String name = Stream.of(awaited, flowing, open.keySet())
                .flatMap(Set::stream)
                .map(open::get)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseThrow()
                .get(0);
        boolean sent = requests.send(FormatMessages.request(PREFIX + name, nowNs), nowNs + SLOW_RETRY_NS);
        unanswered += sent && !patient ? 1 : 0;
        asking.at(nowNs + (patient ? RETRY_NS : SLOW_RETRY_NS));
    }

    @Override
    public void close() {
        asking.close();
        patience.close();
    }
}
