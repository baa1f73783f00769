package org.skybridge.api.types;

import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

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
}
