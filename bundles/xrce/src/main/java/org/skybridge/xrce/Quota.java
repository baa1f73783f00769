package org.skybridge.xrce;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Share;
import org.skybridge.api.topic.Topic;

/** Bounds what one device's objects take of what all devices need: memory, DDS endpoints, domains and routes. */
final class Quota implements Handle {
    /** A requester or replier is two, as in DDS. */
    static final int MAX_ENDPOINTS = 4096;

    static final int MAX_ON_ONE_TOPIC = 32;
    static final int MAX_DOMAINS = 8;

    private static final int OBJECT_BYTES = 512;
    /** With its topic node, its route and its counterpart on a network. */
    private static final int ENDPOINT_BYTES = 3072;
    /** A name is also in the saved record, the findings and the announcements to a network. */
    private static final int BYTES_PER_CHARACTER = 8;

    private final Share memory;
    private final Map<String, Integer> onTopic = new HashMap<>();
    /** Those of deleted participants too, since a link stays in a domain for a while. */
    private final Set<Integer> domains = new HashSet<>();

    private int endpoints;
    private long bequestBytes;

    Quota(Buffers budget) {
        memory = new Share(budget);
    }

    void add(ObjectTable.Entry entry) throws Refusal {
        Topic topic = entry.topic();
        if (endpoints + endpointsOf(entry) > MAX_ENDPOINTS) {
            throw refusal("the device has " + MAX_ENDPOINTS + " endpoints already");
        }
        if (topic != null && onTopic.getOrDefault(topic.name(), 0) == MAX_ON_ONE_TOPIC) {
            throw refusal("the device has " + MAX_ON_ONE_TOPIC + " endpoints on " + topic.name() + " already");
        }
        if (domains.size() == MAX_DOMAINS && !domains.contains(entry.domain())) {
            throw refusal("the device has used " + MAX_DOMAINS + " domains already");
        }
        if (!memory.charge(bytesOf(entry))) {
            throw refusal("the device has had its share of the gateway's memory");
        }
        endpoints += endpointsOf(entry);
        domains.add(entry.domain());
        if (topic != null) {
            onTopic.merge(topic.name(), 1, Integer::sum);
        }
    }

    void remove(ObjectTable.Entry entry) {
        memory.refund(bytesOf(entry));
        endpoints -= endpointsOf(entry);
        Topic topic = entry.topic();
        if (topic != null) {
            onTopic.computeIfPresent(topic.name(), (name, count) -> count == 1 ? null : count - 1);
        }
    }

    /** Counts an earlier session's objects, which are kept until the device shows whether it wants them. */
    boolean holdBequest(int objects) {
        long bytes = (long) objects * OBJECT_BYTES;
        bequestBytes = memory.charge(bytes) ? bytes : 0;
        return bequestBytes > 0;
    }

    void dropBequest() {
        memory.refund(bequestBytes);
        bequestBytes = 0;
    }

    private static int endpointsOf(ObjectTable.Entry entry) {
        return entry.creation().entity() instanceof Entity.Service ? 2 : entry.topic() == null ? 0 : 1;
    }

    private static long bytesOf(ObjectTable.Entry entry) {
        Entity entity = entry.creation().entity();
        Topic topic = entry.topic();
        int characters = 0;
        if (topic != null) {
            characters = topic.name().length() + topic.type().length();
        } else if (entity instanceof Entity.TopicName name) {
            characters = (name.name().length() + name.type().length()) / 2;
        } else if (entity instanceof Entity.Service service) {
            characters =
                    2 * (service.requestTopic().length() + service.requestType().length());
        }
        return OBJECT_BYTES + (long) ENDPOINT_BYTES * endpointsOf(entry) + (long) BYTES_PER_CHARACTER * characters;
    }

    private static Refusal refusal(String reason) {
        return new Refusal(Xrce.RESOURCES, reason);
    }

    @Override
    public void close() {
        memory.close();
    }
}
