package org.skybridge.api.route;

import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Topic;

/** One link's side of the router. On the loop. */
@ProviderType
public interface Exchange {
    /**
     * Starts a session that declares its own endpoints.
     *
     * @param name unique on this link among open devices; empty for the link itself, whose topics have no namespace
     * @param key what {@code {key}} stands for in the link's namespace
     */
    Device openDevice(String name, long key);

    /** As {@link #openDevice(String, long)}, with what {@code {address}} stands for: a host, or a serial port. */
    default Device openDevice(String name, long key, String address) {
        return openDevice(name, key);
    }

    /** Makes the link a network. Call it once, while starting. */
    void serve(Network network);

    /** Reports that someone on the network publishes a topic, until the handle is closed. Repeats are counted. */
    Handle offer(Topic topic);

    /** As {@link #offer(Topic)}, for a writer that a gateway has marked. */
    default Handle offer(Topic topic, Mark writer) {
        return offer(topic);
    }

    /** Reports a server on the network until the handle is closed; the mark is that of the gateway which made it. */
    Handle offerServer(Service service, Mark mark);

    /** What this link is to announce of itself on its network. */
    default Mark mark() {
        return Mark.NONE;
    }

    /** Reports that a gateway's link is on the network, until the handle is closed. Repeats are counted. */
    default Handle meet(Mark link) {
        return () -> {};
    }

    /** There is room again: at the end of this turn, queued samples are offered to this link's sinks in fair turns. */
    void resume();

    /** The link's own domain if it has one, else the gateway's default. */
    int domain();
}
