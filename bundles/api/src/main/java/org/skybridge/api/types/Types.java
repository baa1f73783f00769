package org.skybridge.api.types;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.registry.TopicId;

/** Message definitions. Forwarding never needs them. Any thread. */
@ProviderType
public interface Types {
    /**
     * Reads these folders and {@code AMENT_PREFIX_PATH}, in place of what was read before. It blocks, and its result
     * outlives an update of the providing bundle.
     *
     * @return a message for each bad definition, with its file and line
     * @throws RefusedException if a folder cannot be read
     */
    List<String> load(List<Path> folders);

    /** By a name such as {@code std_msgs/msg/String}. It does not block, so the loop may call it. */
    @Nullable
    MessageType find(String name);

    List<MessageType> all();

    /**
     * The definition that a registry node's samples really have, which need not be the one that {@link #find} gives: a
     * device may be of another release. Null if none describes them. The answer can change once a firmware has been
     * asked, or after a load. It does not block, but allocates.
     *
     * @param bytes the length of a sample
     */
    @Nullable
    MessageType layoutOf(TopicId node, String type, int bytes);
}
