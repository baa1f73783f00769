package org.skybridge.zenoh.mapping;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Zid;

/**
 * The form of zenoh-bridge-ros2dds. A ROS name's key is that name without its first slash, and a value is CDR with its
 * header. Within a token's field, a section sign stands for a slash.
 *
 * <pre>{@code
 * bridge     @/ZID/@ros2_lv
 * topic      @/ZID/@ros2_lv/MP or MS/KEY/TYPE/KEYED:RELIABILITY:DURABILITY:HISTORY,DEPTH
 * service    @/ZID/@ros2_lv/SS or SC/KEY/TYPE
 * }</pre>
 */
public final class BridgeTokens {
    public static final KeyExpr ALL = KeyExpr.of("@/*/@ros2_lv/**");

    private static final char SLASH = '\u00a7';
    private static final Pattern BRIDGE = Pattern.compile("@/([^/]+)/@ros2_lv(?:/.*)?");
    private static final Pattern ENDPOINT = Pattern.compile(
            "@/[^/]+/@ros2_lv/(MP|MS|SS|SC)/([^/]+)/([^/]+)(?:/K?:(\\d*):(\\d*):(?:(\\d+),(\\d{1,9}))?.*)?");

    /** Cyclone DDS's numbers. */
    private static final String BEST_EFFORT = "0";

    private static final String VOLATILE = "0";
    private static final String KEEP_ALL = "1";

    private BridgeTokens() {}

    /** Whether a bridge has declared the token. Other gateways declare endpoints in this form too. */
    public static boolean isOfBridge(KeyExpr token) {
        Matcher parts = BRIDGE.matcher(token.text());
        return parts.matches() && !token.isWild() && !new Zid(parts.group(1)).isGateway();
    }

    /** A bridge knows no domains, so its endpoints are in the given one. */
    static @Nullable EndpointToken endpointOf(KeyExpr token, int domain) {
        Matcher parts = ENDPOINT.matcher(token.text());
        if (!parts.matches()) {
            return null;
        }
        String durability = Objects.requireNonNullElse(parts.group(5), "");
        int depth = KEEP_ALL.equals(parts.group(6))
                ? Qos.MAX_DEPTH
                : Integer.parseInt(Objects.requireNonNullElse(parts.group(7), "1"));
        Qos qos = new Qos(
                !BEST_EFFORT.equals(parts.group(4)), !durability.isEmpty() && !durability.equals(VOLATILE), depth);
        String key = parts.group(2).replace(SLASH, '/');
        Topic topic = TopicKeys.topic(domain, "/" + key, parts.group(3).replace(SLASH, '/'), "", qos);
        Zid zid = new Zid(token.text().split("/", -1)[1]);
        return KeyExpr.parse(key) == null ? null : new EndpointToken(zid, parts.group(1), key, topic, Mark.NONE, true);
    }

    /** The key that a bridge has for a topic or service. */
    public static String keyOf(Topic topic) {
        return TopicKeys.isRos(topic) ? topic.name().substring(1) : topic.name();
    }

    public static KeyExpr token(Zid zid, String kind, Topic topic) {
        Qos qos = topic.qos();
        boolean isTopic = kind.equals(LivelinessTokens.PUBLISHER) || kind.equals(LivelinessTokens.SUBSCRIPTION);
        String names = keyOf(topic).replace('/', SLASH) + "/" + topic.type().replace('/', SLASH);
        String policies = "/:" + (qos.reliable() ? 1 : 0) + ":" + (qos.durable() ? 1 : 0) + ":0," + qos.depth();
        return KeyExpr.of("@/" + zid + "/@ros2_lv/" + kind + "/" + names + (isTopic ? policies : ""));
    }
}
