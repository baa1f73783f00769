package org.skybridge.api.link;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.function.Function;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkSpec;

/**
 * Register one as a service to add a {@code protocol:}. Its engines do no I/O and read no clock: all comes through
 * their {@link LinkContext}.
 */
@ConsumerType
public interface Protocol {
    ProtocolInfo info();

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
