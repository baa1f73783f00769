package org.skybridge.router.vehicles;

import java.util.regex.Pattern;
import org.skybridge.api.topic.Topic;

/** The names under which devices appear in the ROS graph. */
final class NodeNames {
    private static final Pattern VALID = Pattern.compile("(/[A-Za-z_]\\w*+)++");

    private NodeNames() {}

    /**
     * A node follows its endpoint: what the link's namespace and a rule's {@code as} put before the endpoint's name, or
     * take from its start, they do to the node's. Empty unless the result is a name that ROS 2 takes.
     *
     * @param namespace the link's, for this device
     * @param declared the endpoint's name on the device
     * @param shown its name on the network
     */
    static String of(String node, String namespace, String declared, String shown) {
        String own = namespace + declared;
        String name = namespace + (node.startsWith("/") ? "" : "/") + node;
        if (shown.endsWith(own)) {
            name = shown.substring(0, shown.length() - own.length()) + name;
        } else if (own.endsWith(shown)) {
            String taken = own.substring(0, own.length() - shown.length());
            name = name.startsWith(taken + "/") ? name.substring(taken.length()) : name;
        }
        return name.length() <= Topic.MAX_NAME && VALID.matcher(name).matches() ? name : "";
    }
}
