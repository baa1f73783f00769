package org.skybridge.zenoh.session;

import java.util.function.Supplier;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.EndpointQuota;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.support.Handles;

/**
 * Limits what one session may declare and offer, so that one session cannot use up the memory, endpoints and domains
 * that all need.
 */
public final class SessionQuota implements Handle {
    /** About 1,500 ROS endpoints. */
    static final int MAX_DECLARED_BYTES = 4 << 20;

    static final int MAX_TOPICS = 4096;
    static final int MAX_DOMAINS = 8;
    static final String LIMIT = "limit_reached";

    private static final int BYTES_PER_ENTRY = 200;

    /** A router gets this many times the limits, because it speaks for a whole network. */
    private static final int ROUTER_SHARES = 4;

    public final Buffers memory;
    private final EndpointQuota topics;
    private final FindingSet findings;
    private final String session;
    private final int shares;
    private long declaredBytes;

    SessionQuota(ZenohContext context, String session, boolean ofRouter) {

        this.session = session;
        shares = ofRouter ? ROUTER_SHARES : 1;
        topics = new EndpointQuota(context.link().buffers(), MAX_TOPICS * shares, MAX_DOMAINS * shares);
        memory = topics.memory();
        findings = new FindingSet(context.link().health());
    }

    public static int cost(String key) {
        return BYTES_PER_ENTRY + 3 * key.length();
    }

    /** Counts one more declaration until the handle is closed. Past the limit it throws, which ends the session. */
    public Handle charge(String key) throws MalformedException {
        if (declaredBytes + cost(key) > (long) MAX_DECLARED_BYTES * shares) {
            throw MalformedException.pastLimit("it has declared more than one session may");
        }
        require(cost(key));
        declaredBytes += cost(key);
        return () -> {
            declaredBytes -= cost(key);
            memory.refund(cost(key));
        };
    }

    public void require(long bytes) throws MalformedException {
        if (!memory.charge(bytes)) {
            throw MalformedException.pastLimit("it has had its share of the gateway's memory");
        }
    }

    /** Reports a topic or service to the router, unless it is one too many. Closing the handle ends the report. */
    public Handle offer(Topic topic, Supplier<Handle> report) {
        long bytes = EndpointQuota.bytesOf(1, (topic.name() + topic.type()).length());
        if (topics.take(1, topic.domain(), bytes) != null) {
            String limits = MAX_TOPICS * shares + " in " + MAX_DOMAINS * shares + " domains";
            String problem = "further topics of " + session + " do not leave the link: a session may have " + limits
                    + ", within its share of the gateway's memory";
            findings.raise(LIMIT, session, problem, "Publish on fewer keys.");
            return Handles.NONE;
        }
        return Handles.of(() -> topics.release(1, bytes), report.get());
    }

    @Override
    public void close() {
        findings.close();
        topics.close();
    }
}
