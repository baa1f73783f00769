package org.skybridge.api.route;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Requests;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;

/**
 * A session that declares its own writers, readers, servers and clients. Closing it closes them. On the loop.
 *
 * <p>A topic's domain is the one that the device asked for, with 0 for no wish; the router settles the real one. A
 * declaration is never refused: where no route carries it, its samples are dropped and counted.
 *
 * <p>A {@code node} is the name of the ROS node that an endpoint belongs to, as the device gave it ({@code talker} or
 * {@code /ns/talker}), or empty. The router checks it, and puts the link's namespace before it.
 */
@ProviderType
public interface Device extends Handle {

    default Inlet openWriter(Topic topic, String node) {
        return openWriter(topic, node, List.of());
    }

    /** Opens a durable writer with the samples that it had before a restart, oldest first. They are only history. */
    Inlet openWriter(Topic topic, String node, List<Sample> history);

    /** The sink gets nothing from before this call, unless the topic is durable. */
    Handle openReader(Topic topic, String node, Sink sink);

    /**
     * The server gets no call from before this one.
     *
     * @param atOnce how many unanswered calls it can hold, at least 1; the router queues the others
     */
    Replies openServer(Service service, String node, int atOnce, Server server);

    Requests openClient(Service service, String node);

    /** Declares a node, so that it is listed even while it has no endpoint. */
    default Handle openNode(int domain, String node) {
        return () -> {};
    }

    /**
     * Claims a command topic as a reader would, but asks for no samples: the device gets them from its link's {@link
     * Network}, which must keep them from it while it {@link #isRefused}.
     */
    Handle claim(Topic topic);

    /**
     * A device's readers and servers get its own samples and calls, as in DDS. This says, before anything is opened,
     * that the device delivers those itself.
     */
    void ignoreOwnOutput();

    /** Whether another vehicle holds a command topic that this one has asked for. */
    boolean isRefused();

    /**
     * Runs the listener whenever {@link #isRefused} may have changed. The router is at work then, so the listener must
     * not declare or close anything.
     */
    void onRefusalChanged(Runnable listener);

    /** Whether the router takes the device for gone: it has not been {@link #heard} for some time, in spite of probes. */
    boolean isSilent();

    /** Where to report drops of a topic or service, named as it was declared, on its way to this device. */
    DropReport dropsOf(String name);

    /**
     * Gives the router a way to make the device speak. With it, the router tells a quiet device from one that is gone;
     * without it, silence alone decides.
     */
    void probeWith(Runnable probe);

    /** Call it for each frame: a device keeps its command topics for as long as it is heard. */
    void heard(long nowNs);

    /** Says, before any writer is opened, that this is a closed device come back without a reboot. */
    void continues(Device earlier);

    /**
     * Opens a reader that an earlier engine had open a moment ago. It also gets the samples that have waited in
     * sockets since then.
     */
    Handle reopenReader(Topic topic, String node, Sink sink);

    /** Whether a rule joins its link to a network that may go beyond this host. Not for each sample. */
    boolean reachesOtherHosts();
}
