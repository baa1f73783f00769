package org.skybridge.internal.core;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.types.MessageType;

/** The running links. Any thread but the loop's. A method that throws {@link RefusedException} has changed nothing. */
@ProviderType
public interface Links {
    List<ProtocolInfo> protocols();

    /** Refuses an address that no installed transport and framing take for this protocol. It opens nothing. */
    void checkAddress(String protocol, LinkUri uri);

    /** The installed protocol of that name, or a refusal. Do not keep it, since its bundle may be replaced. */
    Protocol protocol(String name);

    /** See {@link Protocol#frameType}. */
    default @Nullable MessageType frameType(String name) {
        return null;
    }

    /** See {@link org.skybridge.api.wire.Transport#isPathParameter}. False if no installed transport takes the scheme. */
    boolean isPathParameter(String scheme, String key);

    /** Tells the listener, on some thread, when a protocol, transport or framing arrives. It must not block. */
    Handle onProviderAdded(Runnable listener);

    /**
     * Opens what is new in the plan, then switches links and routes between two turns. A link whose address changed
     * keeps its sessions. A new link whose device or server is absent waits for it.
     */
    void apply(Plan plan);

    /** The plan last applied. */
    Plan plan();

    /** Moves a link to another address, keeping its sessions. It stays there until its entry in the plan changes. */
    void swap(String link, LinkUri uri);

    List<LinkInfo> links();

    List<SessionInfo> sessions();

    List<Finding> findings();
}
