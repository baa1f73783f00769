package org.skybridge.xrce.agent.objects;

import java.util.HashMap;
import java.util.Map;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.EndpointQuota;
import org.skybridge.xrce.entity.CreateRefusedException;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.wire.Xrce;

/** Bounds what one device's objects take of what all devices need: memory, DDS endpoints, domains and routes. */
final class ObjectQuota implements Handle {
    /** A requester or replier is two, as in DDS. */
    static final int MAX_ENDPOINTS = 4096;

    static final int MAX_ON_ONE_TOPIC = 32;
    static final int MAX_DOMAINS = 8;

    private static final int OBJECT_BYTES = 512;
    private final EndpointQuota quota;
    private final Map<String, Integer> onTopic = new HashMap<>();
    private long previousObjectsBytes;

    ObjectQuota(Buffers budget) {
        quota = new EndpointQuota(budget, MAX_ENDPOINTS, MAX_DOMAINS);
    }

    void add(ObjectTable.Entry entry) throws CreateRefusedException {
        Topic topic = entry.topic();

        if (topic != null && onTopic.getOrDefault(topic.name(), 0) == MAX_ON_ONE_TOPIC) {
            throw refusal("the device has " + MAX_ON_ONE_TOPIC + " endpoints on " + topic.name() + " already");
        }
        EndpointQuota.Limit passed = quota.take(endpointsOf(entry), entry.domain(), bytesOf(entry));
        if (passed != null) {
            throw refusal(
                    switch (passed) {
                        case ENDPOINTS -> "the device has " + MAX_ENDPOINTS + " endpoints already";
                        case DOMAINS -> "the device has used " + MAX_DOMAINS + " domains already";
                        case MEMORY -> "the device has had its share of the gateway's memory";
                    });
        }
        if (topic != null) {
            onTopic.merge(topic.name(), 1, Integer::sum);
        }
    }

    void remove(ObjectTable.Entry entry) {
        quota.release(endpointsOf(entry), bytesOf(entry));
        Topic topic = entry.topic();
        if (topic != null) {
            onTopic.computeIfPresent(topic.name(), (name, count) -> count == 1 ? null : count - 1);
        }
    }

    /** Counts an earlier session's objects, which are kept until the device shows whether it wants them. */
    boolean holdPreviousObjects(int objects) {
        long bytes = (long) objects * OBJECT_BYTES;
        previousObjectsBytes = quota.memory().charge(bytes) ? bytes : 0;
        return previousObjectsBytes > 0;
    }

    void releasePreviousObjects() {
        quota.memory().refund(previousObjectsBytes);
        previousObjectsBytes = 0;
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
        return OBJECT_BYTES + EndpointQuota.bytesOf(endpointsOf(entry), characters);
    }

    private static CreateRefusedException refusal(String reason) {
        return new CreateRefusedException(Xrce.RESOURCES, reason);
    }

    @Override
    public void close() {
        quota.close();
    }
}
