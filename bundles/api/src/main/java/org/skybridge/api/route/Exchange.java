package org.skybridge.api.route;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;
import org.skybridge.api.Handle;
import org.skybridge.api.call.Service;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.topic.Topic;

/** One link's side of the router. On the loop. */
@ProviderType
public interface Exchange {
    /**
     * Starts a session that declares its own endpoints.
     *
     * @param name unique on this link among open devices; empty for the link itself, whose topics have no namespace
     * @param key what {@code {key}} stands for in the link's namespace
     * @param address what {@code {address}} stands for: a host, or a serial port
     */
    Device openDevice(String name, long key, String address);

    /** For a session that has no address. */
    default Device openDevice(String name, long key) {
        return openDevice(name, key, "");
    }

    /** Makes the link a network. Call it once, while starting. */
    void serve(Network network);

    /**
     * Reports that someone on the network publishes a topic, until the handle is closed. Repeats are counted.
     *
     * @param writer {@link Mark#NONE} unless a gateway made it
     */
    Handle offer(Topic topic, Mark writer);

    /** Reports a server on the network until the handle is closed; the mark is that of the gateway which made it. */
    Handle offerServer(Service service, Mark mark);

    /**
     * Declares the frames of one message from one sender on this link.
     *
     * @param names by which rules match it; the first is its topic node's name and type
     */
    FramePort openFramePort(String sender, List<String> names, FramePort.Kind kind);

    /** What this link is to announce of itself on its network. */
    Mark mark();

    /** Reports that a gateway's link is on the network, until the handle is closed. Repeats are counted. */
    Handle meet(Mark link);

    /** There is room again: at the end of this turn, queued samples are offered to this link's sinks in fair turns. */
    void resume();

    /** Where to report drops of a topic or key on its way to one of this link's devices. Keep it; do not ask per drop. */
    DropReport dropsOf(String topic);

    /** The names that command a vehicle, by the plan in force. See {@link Network#onCommandsChanged}. */
    Commands commands();

    /** The names on this link that the plan's rules carry, either way. See {@link Network#onRulesChanged}. */
    List<TopicPattern> routedNames();

    /** Says that this link gives its devices' name {@code from} as {@code to}, so that a renamed command stays one. */
    void renames(String from, String to);

    /** The link's own domain if it has one, else the gateway's default. */
    int domain();
}
