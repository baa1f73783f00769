package org.skybridge.api.link;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.types.MessageType;

/**
 * Register one as a service to add a {@code protocol:}. Its engines do no I/O and read no clock: all comes through
 * their {@link LinkContext}.
 */
@ConsumerType
public interface Protocol {
    /**
     * What the routes of a protocol that forwards frames can name.
     *
     * @param essential those of the names that no rate limit applies to
     * @param options added to each of its links, so that {@link #prepare} finds the same definitions
     */
    record Messages(Set<String> names, Set<String> essential, Map<String, String> options) {}

    ProtocolInfo info();

    /**
     * The messages that it knows, with those that these XML files define. It blocks.
     *
     * @throws RefusedException with the file and line of a bad definition
     */
    default Messages messages(List<Path> definitions) {
        return new Messages(Set.of(), Set.of(), Map.of());
    }

    /** Decodes the frames in a topic node of this type, if the type is this protocol's and its fields are known. Any thread. */
    default @Nullable MessageType frameType(String name) {
        return null;
    }

    /** Checks the value of one of {@link ProtocolInfo#options}, and throws {@link RefusedException} if it is wrong. */
    default void checkOption(String key, String value) {}

    /**
     * Whether this option names a file. A gateway file's relative paths are made absolute before {@link #checkOption}
     * sees them. By default these are the options whose names end in {@code _file}.
     */
    default boolean isPathOption(String key) {
        return key.endsWith("_file");
    }

    /** Whether a frame looks like a device opening a session of this protocol. It explains a port that stays dead. */
    default boolean recognises(ByteBuffer frame) {
        return false;
    }

    /**
     * Does what may block, such as reading files and resolving names. Off the loop.
     *
     * @return what starts the engine, on the loop
     * @throws RefusedException if the link or the environment is wrong
     */
    Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment);
}
