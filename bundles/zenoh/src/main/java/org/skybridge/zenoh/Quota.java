package org.skybridge.zenoh;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Supplier;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Share;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.MalformedException;

/** Bounds what one session takes of what all sessions need: memory, and other networks' endpoints and domains. */
final class Quota implements Handle {
    /** About 1,500 ROS endpoints. */
    static final int MAX_DECLARED_BYTES = 4 << 20;

    static final int MAX_TOPICS = 4096;
    static final int MAX_DOMAINS = 8;
    static final String LIMIT = "limit_reached";

    private static final int BYTES_PER_ENTRY = 200;
    /** With its topic node, its route and its counterpart on another network. */
    private static final int BYTES_PER_TOPIC = 3072;
    /** A router speaks for a whole network. */
    private static final int ROUTER_SHARES = 4;

    final Share memory;

    private final Node node;
    private final String session;
    private final int shares;
    private final Set<Integer> domains = new HashSet<>();
    private long declaredBytes;
    private int topics;

    Quota(Node node, String session, boolean ofRouter) {
        this.node = node;
        this.session = session;
        shares = ofRouter ? ROUTER_SHARES : 1;
        memory = new Share(node.link().buffers());
    }

    static int cost(String key) {
        return BYTES_PER_ENTRY + 3 * key.length();
    }

    /** Accounts for one more declaration. */
    void charge(String key) throws MalformedException {
        if (declaredBytes + cost(key) > (long) MAX_DECLARED_BYTES * shares) {
            throw MalformedException.pastLimit("it has declared more than one session may");
        }
        require(cost(key));
        declaredBytes += cost(key);
    }

    void refund(String key) {
        declaredBytes -= cost(key);
        memory.refund(cost(key));
    }

    void require(long bytes) throws MalformedException {
        if (!memory.charge(bytes)) {
            throw MalformedException.pastLimit("it has had its share of the gateway's memory");
        }
    }

    /** Makes the report of a topic or service, unless that is one too many. */
    Handle offer(Topic topic, Supplier<Handle> report) {
        int bytes = BYTES_PER_TOPIC + 8 * (topic.name().length() + topic.type().length());
        boolean room = topics < MAX_TOPICS * shares
                && (domains.size() < MAX_DOMAINS * shares || domains.contains(topic.domain()));
        if (!room || !memory.charge(bytes)) {
            node.link()
                    .health()
                    .raise(
                            LIMIT,
                            session,
                            "further topics of " + session + " do not leave the link: a session may have "
                                    + MAX_TOPICS * shares + " in " + MAX_DOMAINS * shares
                                    + " domains, within its share of the gateway's memory",
                            "Publish on fewer keys.");
            return () -> {};
        }
        topics++;
        domains.add(topic.domain());
        Handle made = report.get();
        return () -> {
            made.close();
            topics--;
            memory.refund(bytes);
        };
    }

    @Override
    public void close() {
        node.link().health().clear(LIMIT, session);
        memory.close();
    }
}
