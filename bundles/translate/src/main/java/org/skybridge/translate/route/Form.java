package org.skybridge.translate.route;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.skybridge.api.route.Transform;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Versions;
import org.skybridge.translate.compile.TranslationTable;

/** A topic as those on a network see it who were built with one layout. */
record Form(Topic topic, Layout layout) {

    /**
     * The forms that a network's own folders give a topic, or else the nodes' folders. Peers that announce no hash get
     * the first of the nodes' layouts of a name. A link's own list says only what a device may have, so there they get
     * one only if it is the only one.
     *
     * @param layout the one that the end's name and type stand for
     */
    static List<Form> on(Transform.End end, Layout layout, TranslationTable table) {
        Topic topic = end.topic();
        List<String> types = table.rules.typesOf(topic.name(), layout.name());
        List<Layout> own = layoutsIn(table.library.links().getOrDefault(end.link(), List.of()), types);
        boolean versioned = Versions.areNamed(layout) && Versions.of(topic.name()) == layout.version();
        Map<List<String>, Map<String, Layout>> byName = new LinkedHashMap<>();
        for (Layout each : own.isEmpty() ? layoutsIn(table.library.nodes(), types) : own) {
            String name = versioned ? Versions.named(topic.name(), each.version()) : topic.name();
            byName.computeIfAbsent(List.of(name, each.name()), unused -> new LinkedHashMap<>())
                    .putIfAbsent(each.hash(), each);
        }
        List<Form> forms = new ArrayList<>();
        byName.forEach((name, byHash) -> {
            int first = forms.size();
            for (Layout each : byHash.values()) {
                boolean takesHashless = forms.size() == first && (own.isEmpty() || byHash.size() == 1);
                forms.add(new Form(
                        topic(topic, name.get(0), each, takesHashless ? HashMatch.SAME_OR_NONE : HashMatch.SAME),
                        each));
            }
        });
        return forms;
    }

    /** From each release, the first of these types that it has. */
    private static List<Layout> layoutsIn(List<Map<String, Layout>> releases, List<String> types) {
        return releases.stream()
                .flatMap(release -> types.stream()
                        .map(release::get)
                        .filter(Objects::nonNull)
                        .limit(1))
                .toList();
    }

    static Topic topic(Topic like, Layout layout, HashMatch match) {
        return topic(like, like.name(), layout, match);
    }

    private static Topic topic(Topic like, String name, Layout layout, HashMatch match) {
        return new Topic(like.domain(), name, layout.name(), layout.hash(), like.qos(), match);
    }

    static Topic withHash(Topic like, String hash, HashMatch match) {
        return new Topic(like.domain(), like.name(), like.type(), hash, like.qos(), match);
    }

    /** Whether only hashes tell its peers from those of the other topic. */
    boolean collidesWith(Topic other) {
        return topic.name().equals(other.name()) && topic.type().equals(other.type());
    }

    boolean takesHashless() {
        return topic.match() == HashMatch.SAME_OR_NONE;
    }
}
