package org.skybridge.internal.types;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.types.MessageType;

/**
 * Every definition that is known, in releases. A release is one version of one or more packages, by type name. Of two
 * folders with the same package, each gives a release.
 *
 * @param nodes what the ROS nodes were built with; the first release has the types that {@link Types#find} gives
 * @param links for each link that has {@code types} of its own, what its devices may have been built with
 */
public record Library(List<Map<String, Layout>> nodes, Map<String, List<Map<String, Layout>>> links) {
    public static final Library EMPTY = new Library(List.of(), Map.of());

    public List<Layout> ofNodes(String type) {
        return in(nodes, type);
    }

    /** Empty unless the link's own folders have the type. */
    public List<Layout> ofLink(String link, String type) {
        return in(links.getOrDefault(link, List.of()), type);
    }

    /** All definitions of a type: the link's own, then the nodes', then those of other links. */
    public List<Layout> known(String link, String type) {
        return Stream.concat(ofLink(link, type).stream(), in(releases(), type).stream())
                .distinct()
                .toList();
    }

    public @Nullable Layout byHash(String link, String type, String hash) {
        return known(link, type).stream()
                .filter(layout -> layout.hash().equals(hash))
                .findFirst()
                .orElse(null);
    }

    public List<Map<String, Layout>> releases() {
        return Stream.concat(nodes.stream(), links.values().stream().flatMap(List::stream))
                .toList();
    }

    /** Whether a sample of this length can be of the type. RTPS may have padded it to a multiple of four bytes. */
    public static boolean fits(MessageType type, int bytes) {
        int size = type.fixedSize();
        return size == 0 || bytes == size || bytes == padded(size);
    }

    public static int padded(int bytes) {
        return (bytes + Integer.BYTES - 1) & -Integer.BYTES;
    }

    private static List<Layout> in(List<Map<String, Layout>> releases, String type) {
        return releases.stream()
                .map(release -> release.get(type))
                .filter(Objects::nonNull)
                .toList();
    }
}
