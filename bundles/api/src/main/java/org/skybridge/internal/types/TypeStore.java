package org.skybridge.internal.types;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.types.Types;

/** What the product's own bundles need of {@link Types}. The same service is both. Any thread. */
@ProviderType
public interface TypeStore extends Types {
    /** As {@link #load(List)}, with the folders that each link has under its own {@code types}. */
    List<String> load(List<Path> folders, Map<String, List<Path>> byLink);

    @Override
    default List<String> load(List<Path> folders) {
        return load(folders, Map.of());
    }

    /** The same object until the next load. */
    Library library();

    /**
     * Says which layout a node's samples have, for {@link #layoutOf}.
     *
     * @param hash empty if no definition describes them, and null to take back what was said
     */
    void identify(TopicId node, @Nullable String hash);

    /**
     * Makes a type from the text that a recording carries, and leaves the loaded ones alone.
     *
     * @param text in the form that MCAP calls {@code ros2msg} or {@code ros2idl}
     * @throws RefusedException with the type and the line
     */
    Layout parse(String name, String text);
}
