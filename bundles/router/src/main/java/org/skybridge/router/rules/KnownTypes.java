package org.skybridge.router.rules;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.call.Service;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.types.Versions;

/** What the router knows of types: their definitions, which may come and go, and the hashes that networks reported. */
public final class KnownTypes {
    private static final int MAX_LEARNT = 16_384;

    private final Map<String, String> learnt = new HashMap<>();
    private final Map<TopicId, String> identified = new HashMap<>();
    private @Nullable TypeStore definitions;

    public void use(@Nullable TypeStore next) {
        definitions = next;
        if (next != null) {
            identified.forEach(next::identify);
        }
    }

    /** See {@link TypeStore#identify}. */
    public void identify(TopicId node, @Nullable String hash) {
        String before = hash == null ? identified.remove(node) : identified.put(node, hash);
        if (definitions != null && !Objects.equals(before, hash)) {
            definitions.identify(node, hash);
        }
    }

    public boolean hasDefinitions() {
        return definitions != null;
    }

    /**
     * The size of every sample of a topic, or {@link TopicSpec#VARIABLE}.
     *
     * @param names what it is called on its way, each of which may say that it has another version than the definition
     */
    public int sizeOf(Topic topic, List<String> names) {
        MessageType defined = definitionOf(topic, names);
        return defined == null ? TopicSpec.VARIABLE : defined.fixedSize();
    }

    /** The one that a transform has chosen, or else the nodes' if each of the names allows its version. */
    public @Nullable MessageType definitionOf(Topic topic, List<String> names) {
        if (topic.match() != HashMatch.DEFAULT) {
            return byHash(topic.type(), topic.hash());
        }
        MessageType defined = find(topic.type());
        return defined != null && names.stream().allMatch(name -> Versions.allow(defined, name)) ? defined : null;
    }

    public void learn(Topic topic) {
        learn(versioned(topic), topic.hash());
    }

    public void learn(Service service) {
        learn(service.type(), service.hashes().service());
        learn(service.requestType(), service.hashes().request());
        learn(service.replyType(), service.hashes().reply());
    }

    /** A topic that has a hash keeps it. */
    public Topic withHash(Topic topic) {
        if (!topic.hash().isEmpty() || topic.match() != HashMatch.DEFAULT) {
            return topic;
        }
        MessageType defined = definitionOf(topic, List.of(topic.name()));
        String hash = defined != null ? defined.hash() : learnt.getOrDefault(versioned(topic), "");
        return new Topic(topic.domain(), topic.name(), topic.type(), hash, topic.qos());
    }

    /** PX4's versions of a type share its name, and each has a hash of its own. */
    private static String versioned(Topic topic) {
        int version = topic.type().startsWith(Versions.PX4) ? Versions.of(topic.name()) : 0;
        return version > 0 ? topic.type() + " " + version : topic.type();
    }

    /** The service that a transform has given as a topic. */
    public Service serviceOf(Topic topic) {
        if (topic.match() == HashMatch.DEFAULT) {
            return new Service(topic.domain(), topic.name(), topic.type());
        }
        Layout chosen = byHash(topic.type(), topic.hash());
        IntFunction<String> part = index ->
                chosen == null ? "" : chosen.typeOf(chosen.fields().get(index)).hash();
        var hashes = new Service.Hashes(topic.hash(), part.apply(0), part.apply(1), topic.match());
        return new Service(topic.domain(), topic.name(), topic.type(), hashes);
    }

    /** A hash names one layout, whatever version the topic's name gives. */
    public @Nullable Layout byHash(String type, String hash) {
        return definitions == null ? null : definitions.library().byHash("", type, hash);
    }

    public Service withHashes(Service service) {
        if (service.hashes().match() != HashMatch.DEFAULT) {
            return service;
        }
        var hashes =
                new Service.Hashes(hashOf(service.type()), hashOf(service.requestType()), hashOf(service.replyType()));
        return new Service(service.domain(), service.name(), service.type(), hashes);
    }

    private void learn(String type, String hash) {
        if (!hash.isEmpty() && learnt.size() < MAX_LEARNT) {
            learnt.put(type, hash);
        }
    }

    private String hashOf(String type) {
        MessageType defined = find(type);
        return defined != null ? defined.hash() : learnt.getOrDefault(type, "");
    }

    private @Nullable MessageType find(String type) {
        return definitions == null ? null : definitions.find(type);
    }
}
