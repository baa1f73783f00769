package org.skybridge.translate.device;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.types.Versions;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.device.Identity.Certainty;

/**
 * What one device has shown of its layouts: versions in names, sizes of samples, and its firmware's hashes. Each type is
 * identified by itself, since a firmware may be of no release. Only where that leaves several layouts does it count
 * which release the device's other types fit.
 */
public final class DeviceLayouts implements FormatProbe.Listener {
    /** One writer or reader. */
    private final class Watched {
        final Transform.Endpoint endpoint;
        final Topic topic;

        @Nullable
        Identity identity;

        /** Whether other types' evidence bears on it. */
        boolean contested;

        Watched(Transform.Endpoint endpoint) {
            this.endpoint = endpoint;
            topic = endpoint.end().topic();
        }

        boolean onFirstSample(Sample sample) {
            endpoint.filter(null);
            sizes.put(segmentOf(topic), sample.length());
            probe.onFlowing(topic.type());
            probe.onProgress();
            onEvidence(topic.type());
            return true;
        }

        void refresh() {
            if (update()) {
                endpoint.revise();
            }
        }

        /** Returns whether its identity has changed. */
        boolean update() {
            Identity now = identify(topic);
            contested = table.distinct(ownFitting(topic)).size() > 1;
            if (now.equals(identity)) {
                return false;
            }
            identity = now;
            Layout layout = now.layout();
            endpoint.identify(layout == null ? "" : layout.hash());
            return true;
        }
    }

    public final FormatProbe probe;
    private final String link;
    private final Set<Watched> endpoints = new LinkedHashSet<>();
    private final Map<String, Integer> hashes = new HashMap<>();

    /** Of each topic's first sample. */
    private final Map<String, Integer> sizes = new HashMap<>();

    private TranslationTable table;

    /** For each of the link's releases, how many endpoints speak against it; null until it is needed. */
    private int @Nullable [] misfits;

    public DeviceLayouts(Loop loop, String link, TranslationTable table) {
        this.link = link;
        this.table = table;
        probe = new FormatProbe(loop, this);
    }

    /** The evidence stays, since it does not depend on the definitions. The router is then to ask again. */
    public void use(TranslationTable next) {
        table = next;
        misfits = null;
        endpoints.forEach(this::want);
        endpoints.forEach(Watched::update);
    }

    public boolean isEmpty() {
        return endpoints.isEmpty();
    }

    public boolean canBeAsked() {
        return probe.canAsk();
    }

    public Handle attach(Transform.Endpoint endpoint) {
        Watched watched = new Watched(endpoint);
        String type = watched.topic.type();
        boolean takesQuestions = !endpoint.isWriter() && type.equals(FormatMessages.REQUEST);
        endpoints.add(watched);
        misfits = null;
        probe.onProgress();
        want(watched);
        if (endpoint.isWriter()) {
            endpoint.filter(type.equals(FormatMessages.RESPONSE) ? probe::onResponse : watched::onFirstSample);
        }
        if (takesQuestions) {
            probe.askThrough(endpoint);
            refreshAll();
        }
        if (!endpoint.isWriter()) {
            // PX4 creates its readers when a session starts, and answers only once it has them all.
            probe.expectAnswers();
        }
        watched.refresh();
        return () -> {
            endpoint.filter(null);
            endpoints.remove(watched);
            if (endpoint.isWriter()) {
                sizes.remove(segmentOf(watched.topic));
            }
            if (takesQuestions) {
                probe.askThrough(null);
            }
        };
    }

    private void want(Watched watched) {
        String type = watched.topic.type();
        if (type.startsWith(Versions.PX4)
                && !type.equals(FormatMessages.REQUEST)
                && !type.equals(FormatMessages.RESPONSE)
                && !table.library.known(link, type).isEmpty()) {
            probe.want(type, watched.topic.name());
        }
    }

    @Override
    public void onAnswer(String type, @Nullable Integer hash) {
        if (hash != null) {
            hashes.put(type, hash);
        }
        onEvidence(type);
    }

    @Override
    public void onPatienceChanged() {
        refreshAll();
    }

    private void onEvidence(String type) {
        misfits = null;
        for (Watched watched : endpoints) {
            // A contested type that waits for its own answer has nothing to gain from another's.
            boolean waits = watched.identity != null && watched.identity.pending() && probe.canAsk();
            if (watched.topic.type().equals(type) || (watched.contested && !waits)) {
                watched.refresh();
            }
        }
    }

    private void refreshAll() {
        endpoints.forEach(Watched::refresh);
    }

    /** Keeps a route's samples waiting, and has the firmware asked first about their type or the messages within it. */
    public Transform.Converter waitingFor(String type) {
        List<String> types = table.library.known(link, type).stream()
                .flatMap(DeviceLayouts::withParts)
                .map(Layout::name)
                .distinct()
                .toList();
        return sample -> {
            types.forEach(probe::onAwaited);
            return Transform.Converter.LATER;
        };
    }

    /** For a topic or a service of this device. */
    public Identity identify(Topic topic) {
        Library library = table.library;
        List<Layout> named = library.known(link, topic.type()).stream()
                .filter(layout -> Versions.allow(layout, topic.name()))
                .toList();
        List<Layout> fitting =
                named.stream().filter(layout -> fits(layout, topic)).toList();
        Identity other = Identity.other(
                named.stream().filter(layout -> !fitting.contains(layout)).toList(), evidenceOf(topic));
        if (fitting.isEmpty()) {
            return other;
        }
        List<Layout> own = table.distinct(likeliest(topic.type(), ownFitting(topic)));
        if (hashes.containsKey(topic.type())) {
            return Identity.of(Certainty.KNOWN, List.of(own.isEmpty() ? fitting.get(0) : own.get(0)));
        }
        List<Layout> ofNodes =
                library.ofNodes(topic.type()).stream().filter(fitting::contains).toList();
        Identity found = Identity.among(own, ofNodes, other);
        boolean expectsAnswer = probe.canAsk() ? isAsked(fitting.get(0)) : found.certainty() == Certainty.AMBIGUOUS;
        return new Identity(found.certainty(), found.layouts(), found.evidence(), probe.isPatient() && expectsAnswer);
    }

    private List<Layout> ownFitting(Topic topic) {
        return table.library.ofLink(link, topic.type()).stream()
                .filter(layout -> Versions.allow(layout, topic.name()) && fits(layout, topic))
                .toList();
    }

    /**
     * The link's own layouts that fit, from the releases that the device's other types speak against least. If each has
     * something against it, the firmware is of none, and only a hash may still choose among equal layouts.
     */
    private List<Layout> likeliest(String type, List<Layout> own) {
        if (table.distinct(own).size() < 2) {
            return own;
        }
        List<Map<String, Layout>> releases =
                Objects.requireNonNull(table.library.links().get(link));
        int[] against = misfits != null
                ? misfits
                : releases.stream().mapToInt(this::misfitsOf).toArray();
        misfits = against;
        List<Layout> best = IntStream.range(0, against.length)
                .boxed()
                .filter(index -> against[index] == 0 || hashes.containsKey(type))
                .sorted(Comparator.comparingInt(index -> against[index]))
                .map(index -> releases.get(index).get(type))
                .filter(layout -> layout != null && own.contains(layout))
                .toList();
        return best.isEmpty() ? own : best;
    }

    /** A release that has the package speaks for all of it, so a type that it lacks counts too. */
    private int misfitsOf(Map<String, Layout> release) {

        return (int) endpoints.stream()
                .map(watched -> watched.topic)
                .filter(topic -> {
                    Layout layout = release.get(topic.type());
                    return layout == null
                            ? !table.library.ofLink(link, topic.type()).isEmpty() && hasPackageOf(release, topic.type())
                            : !Versions.allow(layout, topic.name()) || !fits(layout, topic);
                })
                .count();
    }

    private boolean fits(Layout layout, Topic topic) {
        Integer size = sizes.get(segmentOf(topic));
        return (size == null || layout.fixedSize() == 0 || size == layout.fixedSize()) && hasHashes(layout);
    }

    /** A service has no hash in the firmware, but the messages within it have. */
    private boolean hasHashes(Layout layout) {
        Integer hash = hashes.get(layout.name());
        return hash != null
                ? hash == table.px4Hash(layout)
                : hashes.isEmpty() || partsOf(layout).allMatch(this::hasHashes);
    }

    private boolean isAsked(Layout layout) {
        return withParts(layout).map(Layout::name).anyMatch(probe::isOpen);
    }

    private static Stream<Layout> withParts(Layout layout) {
        return Stream.concat(Stream.of(layout), partsOf(layout).flatMap(DeviceLayouts::withParts));
    }

    private static Stream<Layout> partsOf(Layout layout) {
        return layout.name().contains("/msg/")
                ? Stream.empty()
                : layout.fields().stream()
                        .filter(field -> field.base() == BaseType.NESTED)
                        .map(layout::typeOf);
    }

    private String evidenceOf(Topic topic) {
        List<String> facts = new ArrayList<>();
        if (Versions.of(topic.name()) != Versions.UNKNOWN) {
            facts.add("version " + Versions.of(topic.name()));
        }
        Stream.ofNullable(sizes.get(segmentOf(topic))).forEach(size -> facts.add(size + " bytes"));
        Stream.ofNullable(hashes.get(topic.type())).forEach(hash -> facts.add("PX4 hash %08x".formatted(hash)));
        return facts.isEmpty() ? "other hashes of its messages" : String.join(", ", facts);
    }

    /** What stays of a topic when its link gets another namespace. */
    private static String segmentOf(Topic topic) {
        return topic.type() + " " + topic.name().substring(topic.name().lastIndexOf('/') + 1);
    }

    private static boolean hasPackageOf(Map<String, Layout> release, String type) {
        String prefix = type.substring(0, type.indexOf('/') + 1);
        return release.keySet().stream().anyMatch(name -> name.startsWith(prefix));
    }
}
