package org.skybridge.zenoh.mapping;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * The Zenoh key of a topic. A ROS topic has rmw_zenoh's {@code DOMAIN/NAME/TYPE/HASH}; any other name is a key as it
 * stands.
 */
public final class TopicKeys {
    /** What ROS 2 Humble has in place of a hash. */
    public static final String NO_HASH = "TypeHashNotSupported";

    static final String HASH_FORM = "RIHS01_[0-9a-f]{64}|" + NO_HASH;

    private static final Pattern ROS_KEY = Pattern.compile("(\\d{1,9})(/.+)/([^/]+)/(" + HASH_FORM + ")");

    private static final Pattern AUTOPILOT = Pattern.compile("(?:.*/)?(?:fmu/out|ap)/.+");

    /** What PX4's XRCE client declares. Its Zenoh module states the default, which PX4's own examples do not match. */
    private static final Qos PX4_OUTPUT = new Qos(false, true, 1);

    private TopicKeys() {}

    /** Whether the name is one of PX4's outputs, or one of ArduPilot's, in any namespace. */
    public static boolean isOfAutopilot(String name) {
        return AUTOPILOT.matcher(name).matches();
    }

    /** The QoS that a topic of PX4's has, if its publisher is PX4 or does not say. */
    static Qos px4Qos(String name, Qos otherwise) {
        return isPx4Output(name) ? PX4_OUTPUT : otherwise;
    }

    public static boolean isPx4Output(String name) {
        return name.contains("/fmu/out/");
    }

    /** A ROS topic's key without its type and hash; any other key as it is. */
    public static String nameOf(KeyExpr key) {
        return key.text().replaceFirst("^(\\d+/.+)/[^/]+/(?:\\*|" + HASH_FORM + ")$", "$1");
    }

    public static boolean isRos(Topic topic) {
        return topic.name().startsWith("/");
    }

    /** The topic's keys under every hash. Refused if it has none. */
    public static KeyExpr pattern(Topic topic) {
        if ((topic.name() + topic.type()).contains("*")) {
            throw new RefusedException("'" + Words.printable(topic.name()) + "' would be a wildcard in Zenoh");
        }
        return key(topic, "*");
    }

    public static KeyExpr key(Topic topic, String hash) {
        return KeyExpr.of(text(topic, hash));
    }

    /** Null if the name, which a peer gave, makes no key. */
    public static @Nullable KeyExpr parseKey(Topic topic, String hash) {
        return KeyExpr.parse(text(topic, hash));
    }

    private static String text(Topic topic, String hash) {
        String type = topic.type().isEmpty() ? "*" : RosNames.typeToDds(topic.type());
        return isRos(topic) ? topic.domain() + topic.name() + "/" + type + "/" + hash : topic.name();
    }

    /** Returns the topic's hash as a key spells it. */
    public static String hashOf(Topic topic) {
        return topic.hash().isEmpty() ? NO_HASH : topic.hash();
    }

    /** Returns the hash in a key, or an empty string if the key is not that of one ROS topic. */
    public static String hashOf(KeyExpr key) {
        Matcher parts = ROS_KEY.matcher(key.text());
        return !key.isWild() && parts.matches() ? parts.group(4) : "";
    }

    /** Whether samples under a hash can be of the topic's type, as far as either side knows. */
    public static boolean agrees(Topic topic, String hash) {
        return topic.match().isSelective()
                ? topic.match().accepts(topic.hash(), hash.equals(NO_HASH) ? "" : hash)
                : topic.hash().isEmpty() || hash.equals(NO_HASH) || hash.equals(topic.hash());
    }

    /** A service's key and tokens are those of a topic with its name and type. */
    public static Topic topic(Service service) {
        Service.Hashes hashes = service.hashes();
        return new Topic(
                service.domain(), service.name(), service.type(), hashes.service(), Qos.DEFAULT, hashes.match());
    }

    /** Null if the key is not one that the gateway can carry as a topic. */
    public static @Nullable Topic topic(KeyExpr key, int plainDomain) {
        if (key.isWild() || key.text().startsWith("@") || key.text().contains("/@")) {
            return null;
        }
        Matcher parts = ROS_KEY.matcher(key.text());
        if (!parts.matches()) {
            return topic(plainDomain, key.text(), "", "", Qos.DEFAULT);
        }
        String name = parts.group(2);
        String type = RosNames.typeFromDds(parts.group(3));
        return topic(Integer.parseInt(parts.group(1)), name, type, parts.group(4), px4Qos(name, Qos.DEFAULT));
    }

    /** Makes a topic from the parts of a key or a token. Returns null past the gateway's limits. */
    static @Nullable Topic topic(int domain, String name, String type, String hash, Qos qos) {
        boolean fits = domain <= Topic.MAX_DOMAIN && Math.max(name.length(), type.length()) <= Topic.MAX_NAME;
        return fits ? new Topic(domain, name, type, hash.equals(NO_HASH) ? "" : hash, qos) : null;
    }
}
