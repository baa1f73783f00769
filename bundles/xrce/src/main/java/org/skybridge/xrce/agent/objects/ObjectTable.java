package org.skybridge.xrce.agent.objects;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.topic.RosNames;
import org.skybridge.api.topic.Topic;
import org.skybridge.xrce.agent.options.AgentOptions;
import org.skybridge.xrce.entity.CreateRefusedException;
import org.skybridge.xrce.entity.CreateRequest;
import org.skybridge.xrce.entity.Entity;
import org.skybridge.xrce.wire.Xrce;

/** The objects that a device has created, as plain data, and the rules for adding one. */
public final class ObjectTable {
    public static final int MAX_OBJECTS = 8192;

    /** The domain by which a device leaves the choice to the agent. */
    private static final int AGENTS_DOMAIN = 255;

    /**
     * An object with its references resolved, so that it outlives its parents.
     *
     * @param topic set for writers and readers
     */
    public record Entry(
            CreateRequest creation,
            int participant,
            int domain,
            @Nullable Topic topic) {}

    private final Map<Integer, Entry> entries = new LinkedHashMap<>();
    private final AgentOptions options;
    private final ObjectQuota quota;

    ObjectTable(AgentOptions options, ObjectQuota quota) {
        this.quota = quota;
        this.options = options;
    }

    @Nullable
    Entry get(int object) {
        return entries.get(object);
    }

    public Map<Integer, Entry> entries() {
        return Collections.unmodifiableMap(entries);
    }

    /** Stops at the first object that no longer has room. */
    void restore(Map<Integer, Entry> saved) throws CreateRefusedException {
        for (Map.Entry<Integer, Entry> object : saved.entrySet()) {
            quota.add(object.getValue());
            entries.put(object.getKey(), object.getValue());
        }
    }

    boolean remove(int object) {
        Entry old = entries.remove(object);
        if (old != null) {
            quota.remove(old);
        }
        return old != null;
    }

    /** Returns the status for the device. Only {@link Xrce#OK} has changed the table. */
    int create(int object, int flags, CreateRequest creation) throws CreateRefusedException {
        Entry old = entries.get(object);
        if (old != null && (flags & (Xrce.REUSE | Xrce.REPLACE)) == 0) {
            return Xrce.ALREADY_EXISTS;
        }
        Entry entry = resolve(object, creation);
        if (old != null && (flags & Xrce.REUSE) != 0 && old.equals(entry)) {
            return Xrce.OK_MATCHED;
        }
        if (old != null && (flags & Xrce.REPLACE) == 0) {
            return Xrce.MISMATCH;
        }
        if (old == null && entries.size() == MAX_OBJECTS) {
            throw new CreateRefusedException(Xrce.RESOURCES, "the device has " + MAX_OBJECTS + " objects already");
        }
        quota.add(entry);
        if (old != null) {
            quota.remove(old);
        }
        entries.put(object, entry);
        return Xrce.OK;
    }

    public int count(int kind) {
        return (int) entries.keySet().stream()
                .filter(object -> Xrce.kindOf(object) == kind)
                .count();
    }

    public List<Entity.Participant> participants() {
        return entries.values().stream()
                .map(entry -> entry.creation().entity())
                .filter(Entity.Participant.class::isInstance)
                .map(Entity.Participant.class::cast)
                .toList();
    }

    private Entry resolve(int object, CreateRequest creation) throws CreateRefusedException {
        Entity entity = creation.entity();
        if (entity instanceof Entity.Participant participant) {
            checkLengths(participant.name());
            return new Entry(creation, object, domain(creation.parent(), participant), null);
        }
        int parentKind = switch (Xrce.kindOf(object)) {
            case Xrce.WRITER -> Xrce.PUBLISHER;
            case Xrce.READER -> Xrce.SUBSCRIBER;
            default -> Xrce.PARTICIPANT;
        };
        Entry parent = entries.get(creation.parent());
        if (parent == null || Xrce.kindOf(creation.parent()) != parentKind) {
            throw new CreateRefusedException(
                    Xrce.UNKNOWN_REFERENCE, "its parent %04x does not exist".formatted(creation.parent()));
        }
        Topic topic = null;
        if (entity instanceof Entity.TopicName name) {
            checkTopic(object, parent.participant(), name);
        } else if (entity instanceof Entity.Service service) {
            checkLengths(
                    service.name(),
                    service.requestType(),
                    service.replyType(),
                    service.requestTopic(),
                    service.replyTopic());
        } else if (entity instanceof Entity.Endpoint endpoint) {
            Entity.TopicName name = topicOf(endpoint, parent.participant());
            topic = new Topic(
                    parent.domain(),
                    RosNames.topicFromDds(name.name()),
                    RosNames.typeFromDds(name.type()),
                    endpoint.qos());
        }
        return new Entry(creation, parent.participant(), parent.domain(), topic);
    }

    private int domain(int asked, Entity.Participant participant) throws CreateRefusedException {
        int domain = asked == AGENTS_DOMAIN
                ? Objects.requireNonNullElse(options.domainOverride(), participant.domain())
                : asked;
        if (domain >= 0 && domain <= Topic.MAX_DOMAIN) {
            return domain;
        }
        if (options.linkHasDomain()) {
            return 0;
        }
        throw new CreateRefusedException(Xrce.DDS_ERROR, "domain " + domain + " is not from 0 to " + Topic.MAX_DOMAIN);
    }

    private void checkTopic(int object, int participant, Entity.TopicName topic) throws CreateRefusedException {
        if (topic.name().isEmpty()) {
            throw new CreateRefusedException(Xrce.INVALID_DATA, "the topic has no name");
        }
        checkLengths(topic.name(), RosNames.topicFromDds(topic.name()), topic.type());
        Entity.TopicName other = findTopic(participant, topic.name(), object);
        if (other != null && !other.equals(topic)) {
            throw new CreateRefusedException(
                    Xrce.DDS_ERROR,
                    "the topic " + topic.name() + " has the type " + other.type() + " already, not " + topic.type());
        }
    }

    private Entity.TopicName topicOf(Entity.Endpoint endpoint, int participant) throws CreateRefusedException {
        Entry byObject = entries.get(endpoint.topicObject());
        if (byObject != null && byObject.creation().entity() instanceof Entity.TopicName topic) {
            return topic;
        }
        Entity.TopicName byName = findTopic(participant, endpoint.topicName(), 0);
        if (byName == null) {
            throw new CreateRefusedException(Xrce.UNKNOWN_REFERENCE, "its topic has not been created");
        }
        return byName;
    }

    private Entity.@Nullable TopicName findTopic(int participant, String name, int exceptObject) {
        for (Map.Entry<Integer, Entry> candidate : entries.entrySet()) {
            if (candidate.getValue().creation().entity() instanceof Entity.TopicName topic
                    && candidate.getValue().participant() == participant
                    && candidate.getKey() != exceptObject
                    && topic.name().equals(name)) {
                return topic;
            }
        }
        return null;
    }

    private static void checkLengths(String... names) throws CreateRefusedException {
        for (String name : names) {
            if (name.length() > Topic.MAX_NAME) {
                throw new CreateRefusedException(
                        Xrce.INVALID_DATA, "a name is longer than " + Topic.MAX_NAME + " characters");
            }
        }
    }
}
