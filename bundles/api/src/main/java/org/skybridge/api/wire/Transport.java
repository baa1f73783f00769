package org.skybridge.api.wire;

import java.io.IOException;
import java.util.Set;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;

/**
 * Opens channels, and nothing more. Register one as a service to add URI schemes. Its methods are called off the loop
 * and may block for a few seconds.
 */
@ConsumerType
public interface Transport {
    /** From {@link #retune}: the new parameters need a new connection. */
    long REOPEN = -1;

    Set<String> schemes();

    Medium medium();

    /** Checks an address without opening it, and throws {@link RefusedException} if it is wrong. */
    void check(LinkUri uri);

    /**
     * Whether this parameter of an address names a file. A gateway file's relative paths are made absolute before
     * {@link #check} sees them. By default these are the parameters whose names end in {@code _file}.
     */
    default boolean isPathParameter(String key) {
        return key.endsWith("_file");
    }

    /**
     * Opens a checked address. A running link tries again until it succeeds.
     *
     * @throws PortAbsentException if the other side is not there yet, which a starting gateway waits for
     * @throws AccessDeniedException if this user may not open it
     */
    Port open(LinkUri uri) throws IOException;

    /**
     * Applies other parameters to the open port of the same target, such as a baud rate.
     *
     * @return the line rate, as in {@link Port.Device}; or {@link #REOPEN}
     */
    default long retune(LinkUri uri) throws IOException {
        return REOPEN;
    }
}
