package org.skybridge.api.route;

import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Topic;

/**
 * A session that declares its own writers and readers. Closing it closes them. On the loop.
 *
 * <p>A topic's domain is the one that the device asked for, with 0 for no wish; the router settles the real one. A
 * declaration is never refused: where no route carries it, its samples are dropped and counted.
 */
@ProviderType
public interface Device extends Handle {
    Inlet openWriter(Topic topic);

    /** The sink gets nothing from before this call, unless the topic is durable. */
    Handle openReader(Topic topic, Sink sink);

    /** Call it for each frame: a device keeps its command topics for as long as it is heard. */
    void heard(long nowNs);

    /** Says, before any writer is opened, that this is a closed device come back without a reboot. */
    void continues(Device earlier);
}
