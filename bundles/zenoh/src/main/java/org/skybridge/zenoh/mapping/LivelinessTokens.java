package org.skybridge.zenoh.mapping;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.route.Mark;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zid;

/**
 * The liveliness tokens that make up rmw_zenoh's graph, and those by which gateways know of each other. A gateway's
 * writer or server has its {@link Mark#origin} for an id.
 *
 * <pre>{@code
 * node       @ros2_lv/DOMAIN/ZID/NODE_ID/NODE_ID/NN/ENCLAVE/NAMESPACE/NODE
 * endpoint   @ros2_lv/DOMAIN/ZID/NODE_ID/ID/MP, MS, SS or SC/ENCLAVE/NAMESPACE/NODE/NAME/TYPE/HASH/QOS
 * link       @skybridge/ZID/ID
 * plain key  @skybridge/ZID/ID/QOS/TYPE/KEY
 * }</pre>
 */
public final class LivelinessTokens {
    public static final String PUBLISHER = "MP";
    public static final String SUBSCRIPTION = "MS";
    public static final String SERVER = "SS";
    public static final String CLIENT = "SC";
    public static final KeyExpr OF_GATEWAYS = KeyExpr.of("@skybridge/**");

    private static final int GID_BYTES = 16;
    private static final int DEFAULT_DEPTH = 42;
    private static final String BEST_EFFORT = "2";
    private static final String TRANSIENT_LOCAL = "1";
    private static final String KEEP_ALL = "2";
    private static final Pattern NODE = Pattern.compile("@ros2_lv/(?:[^/]+/){4}NN/[^/]+/([^/]+)/([^/]+)");
    private static final Pattern ROS_ENDPOINT =
            Pattern.compile("@ros2_lv/(?<domain>\\d{1,9})/(?<zid>[^/]+)/[^/]+/(?<id>[^/]+)"
                    + "/(?<kind>MP|MS|SS|SC)/(?:[^/]+/){2}(?<node>[^/]+)/(?<name>%[^/]+)/(?<type>[^/]+)/(?<hash>"
                    + TopicKeys.HASH_FORM
                    + ")/(?<qos>[^/]+)(?:/.*)?");
    private static final Pattern LINK = Pattern.compile("@skybridge/(?<zid>[^/]+)/(?<id>[^/]+)");
    private static final Pattern PLAIN_PUBLISHER = Pattern.compile(LINK + "/(?<qos>[^/]+)/%(?<type>[^/]*)/(?<name>.+)");
    private static final Pattern QOS = Pattern.compile("(\\d*):(\\d*):(\\d*),(\\d{0,9}):.*");

    /** One of the gateway's nodes, with its whole name. */
    public record RosNode(long id, String name) {}

    public final RosNode ownNode;

    private final Zid zid;

    public LivelinessTokens(Zid zid) {
        this.zid = zid;
        String digits = zid.text();
        this.ownNode = new RosNode(0, "/skybridge_" + digits.substring(digits.length() - 8));
    }

    public static KeyExpr ofDomain(int domain) {
        return KeyExpr.of("@ros2_lv/" + domain + "/**");
    }

    /**
     * Covers the tokens of the endpoints with these names, and their other versions. Null if no ROS name can match.
     */
    public static @Nullable KeyExpr ofNames(int domain, TopicPattern names) {
        String text = TopicPattern.withoutVersion(names.toString().replace(TopicPattern.VERSION, ""));
        String chunk = mangle(text.replaceAll("/?\\*\\*/?", "*")).replace("*", "$*");
        if (chunk.equals("$*")) {
            return ofDomain(domain);
        }
        return text.startsWith("/") || text.startsWith("*")
                ? KeyExpr.parse("@ros2_lv/" + domain + "/*/*/*/*/*/*/*/" + chunk + "$*/**")
                : null;
    }

    /** Reads an endpoint's token of any form. Null if it is none. Only rmw_zenoh's form has a domain of its own. */
    public static @Nullable EndpointToken endpointOf(KeyExpr token, int domain) {
        Matcher ros = ROS_ENDPOINT.matcher(token.text());
        Matcher plain = PLAIN_PUBLISHER.matcher(token.text());
        if (token.isWild()) {
            return null;
        } else if (ros.matches()) {
            return rosEndpoint(ros);
        } else if (!plain.matches()) {
            return BridgeTokens.endpointOf(token, domain);
        }
        Topic topic = TopicKeys.topic(domain, plain.group("name"), type(plain), "", qos(plain.group("qos")));
        return new EndpointToken(
                new Zid(plain.group("zid")), PUBLISHER, plain.group("name"), topic, mark(plain), false);
    }

    private static EndpointToken rosEndpoint(Matcher parts) {
        int domain = Integer.parseInt(parts.group("domain"));
        String name = unmangle(parts.group("name"));
        Qos qos = qos(parts.group("qos"));
        if (parts.group("node").startsWith("px4_") && mark(parts).equals(Mark.NONE)) {
            qos = TopicKeys.px4Qos(name, qos);
        }
        Topic topic = TopicKeys.topic(domain, name, type(parts), parts.group("hash"), qos);
        String keys = parts.group("domain") + name + "/*/*";
        return new EndpointToken(new Zid(parts.group("zid")), parts.group("kind"), keys, topic, mark(parts), false);
    }

    private static String type(Matcher parts) {
        return RosNames.typeFromDds(unmangle(parts.group("type")));
    }

    /** Whether it is a node's token, or the session's own as a gateway or a bridge. */
    public static boolean isOfSession(KeyExpr token, Zid zid) {
        Matcher link = LINK.matcher(token.text());
        return !nodeName(token).isEmpty()
                || (link.matches() && link.group("zid").equals(zid.text()))
                || token.text().equals("@/" + zid + "/@ros2_lv");
    }

    public KeyExpr link(Mark mark) {
        return KeyExpr.of("@skybridge/" + zid + "/" + Long.toUnsignedString(mark.origin(0)));
    }

    public KeyExpr node(int domain, RosNode node) {
        return KeyExpr.of(entity(domain, node, node.id(), "NN"));
    }

    public KeyExpr endpoint(Topic topic, RosNode node, String kind, long id, String hash) {
        String type = mangle(RosNames.typeToDds(topic.type()));
        String qos = text(topic.qos());
        return KeyExpr.of(
                TopicKeys.isRos(topic)
                        ? String.join(
                                "/", entity(topic.domain(), node, id, kind), mangle(topic.name()), type, hash, qos)
                        : String.join(
                                "/",
                                "@skybridge",
                                zid.text(),
                                Long.toUnsignedString(id),
                                qos,
                                "%" + type,
                                topic.name()));
    }

    private String entity(int domain, RosNode node, long id, String kind) {
        int slash = node.name().lastIndexOf('/');
        return "@ros2_lv/" + domain + "/" + zid + "/" + node.id() + "/" + Long.toUnsignedString(id) + "/" + kind + "/%/"
                + mangle(node.name().substring(0, Math.max(1, slash)))
                + node.name().substring(slash);
    }

    /** The identity that rmw_zenoh gives the entity that has this token. */
    public static byte[] gid(KeyExpr token) {
        HashValue128 hash = Hashing.xxh3_128().hashBytesTo128Bits(token.bytes());
        return new WireWriter(new byte[GID_BYTES])
                .u64(hash.getLeastSignificantBits())
                .u64(hash.getMostSignificantBits())
                .toBytes();
    }

    /** Whether a router has told this link of its own token. */
    public boolean isOwn(KeyExpr token) {
        return token.text().contains(zid.text());
    }

    /** Returns the node's name with its namespace, or an empty string if the token is not a node's. */
    public static String nodeName(KeyExpr token) {
        Matcher parts = NODE.matcher(token.text());
        return parts.matches() ? unmangle(parts.group(1).replaceFirst("%$", "")) + "/" + parts.group(2) : "";
    }

    /** {@link Mark#NONE} unless the token is that of a gateway's link. */
    public static Mark linkOf(KeyExpr token) {
        Matcher parts = LINK.matcher(token.text());
        return parts.matches() ? mark(parts) : Mark.NONE;
    }

    private static Mark mark(Matcher parts) {
        try {
            return new Zid(parts.group("zid")).isGateway()
                    ? Mark.ofOrigin(Long.parseUnsignedLong(parts.group("id")))
                    : Mark.NONE;
        } catch (NumberFormatException e) {
            return Mark.NONE;
        }
    }

    /** Writes a QoS as rmw_zenoh does. An empty field stands for rmw_zenoh's default. */
    private static String text(Qos qos) {
        return (qos.reliable() ? "" : BEST_EFFORT) + ":" + (qos.durable() ? TRANSIENT_LOCAL : "") + ":," + qos.depth()
                + ":,:,:,,";
    }

    private static Qos qos(String text) {
        Matcher parts = QOS.matcher(text);
        if (!parts.matches()) {
            return Qos.DEFAULT;
        }
        int depth = parts.group(4).isEmpty() ? DEFAULT_DEPTH : Integer.parseInt(parts.group(4));
        return new Qos(
                !parts.group(1).equals(BEST_EFFORT),
                parts.group(2).equals(TRANSIENT_LOCAL),
                parts.group(3).equals(KEEP_ALL) ? Qos.MAX_DEPTH : depth);
    }

    private static String mangle(String name) {
        return name.replace('/', '%');
    }

    private static String unmangle(String field) {
        return field.replace('%', '/');
    }
}
