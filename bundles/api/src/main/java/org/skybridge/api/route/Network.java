package org.skybridge.api.route;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ConsumerType;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.topic.Topic;

/**
 * A link on which the router opens endpoints as routes need them. What its own outlets write never comes back through
 * its subscriptions. On the loop. Both methods throw {@link RefusedException} past a limit.
 */
@ConsumerType
public interface Network {
    /**
     * Opens a writer.
     *
     * @param writer what to show other gateways of it, if the network can
     * @param onDemand is to be run whenever {@link Outlet#wanted} changes
     */
    Outlet openOutlet(Topic topic, Mark writer, Runnable onDemand);

    /** Feeds the inlet until the handle is closed. The inlet stays the router's. */
    Handle subscribe(Topic topic, Inlet inlet);

    /** Whether nothing that it carries comes from, or goes to, another host. */
    default boolean staysOnHost() {
        return false;
    }

    /** Whether its endpoints keep to {@link Topic#match}. Otherwise each peer counts as one that has no hash. */
    default boolean matchesHashes() {
        return false;
    }

    /** A new plan has changed {@link Exchange#commands}. */
    default void onCommandsChanged() {}

    /** A new plan may have changed {@link Exchange#routedNames}. */
    default void onRulesChanged() {}

    /**
     * Says, until the handle is closed, that one of this gateway's vehicles obeys a command from this network. A network
     * that shows other gateways' vehicles can then keep the command to one of them. Repeats are counted.
     */
    default Handle claim(int domain, String name) {
        return () -> {};
    }

    /** Null if this network has no services. */
    default @Nullable CallNetwork calls() {
        return null;
    }

    /**
     * Says which ROS nodes an outlet, subscription, server or client of this network belongs to, in place of what was said
     * before. The names are whole and valid, such as {@code /uav1/talker}. A network with no graph ignores it.
     */
    default void nameNodes(Handle endpoint, Set<String> nodes) {}

    /** Lists a node until the handle is closed, even with no endpoint. Repeats are counted. It may refuse, too. */
    default Handle showNode(int domain, String node) {
        return () -> {};
    }
}
