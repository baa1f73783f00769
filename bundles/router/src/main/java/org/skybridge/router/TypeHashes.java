package org.skybridge.router;

import java.util.HashMap;
import java.util.Map;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Topic;
import org.skybridge.api.types.MessageType;

/** The hashes that endpoints on networks announce: a type's definition gives one, or else what a network reported. */
final class TypeHashes {
    private static final int MAX_LEARNT = 16_384;

    private final Nodes nodes;
    private final Map<String, String> learnt = new HashMap<>();

    TypeHashes(Nodes nodes) {
        this.nodes = nodes;
    }

    void learn(Topic topic) {
        learn(topic.type(), topic.hash());
    }

    void learn(Service service) {
        learn(service.type(), service.hashes().service());
        learn(service.requestType(), service.hashes().request());
        learn(service.replyType(), service.hashes().reply());
    }

    Topic addTo(Topic topic) {
        return new Topic(topic.domain(), topic.name(), topic.type(), of(topic.type()), topic.qos());
    }

    Service addTo(Service service) {
        var hashes = new Service.Hashes(of(service.type()), of(service.requestType()), of(service.replyType()));
        return new Service(service.domain(), service.name(), service.type(), hashes);
    }

    private void learn(String type, String hash) {
        if (!hash.isEmpty() && learnt.size() < MAX_LEARNT) {
            learnt.put(type, hash);
        }
    }

    private String of(String type) {
        MessageType defined = nodes.type(type);
        return defined != null ? defined.hash() : learnt.getOrDefault(type, "");
    }
}
