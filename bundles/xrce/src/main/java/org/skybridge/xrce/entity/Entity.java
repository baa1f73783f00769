package org.skybridge.xrce.entity;

import java.util.Objects;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.RosNames;
import org.skybridge.xrce.wire.Xrce;

/** What a CREATE describes, whether by BIN, XML or REF. Reuse compares these, since raw bytes hold stale padding. */
public sealed interface Entity {
    /**
     * A DDS participant, which micro-ROS makes for each node.
     *
     * @param domain the one that its profile names, or 0
     * @param confined it asks that DDS use only certain network interfaces
     */
    record Participant(String name, int domain, boolean confined) implements Entity {}

    /** Both names are spelled as in DDS. */
    record TopicName(String name, String type) implements Entity {}

    /** A publisher or a subscriber. */
    record Group() implements Entity {}

    /** A writer or a reader. BIN gives its topic's object, with no name; XML gives the name, with object 0. */
    record Endpoint(int topicObject, String topicName, Qos qos) implements Entity {
        /** What Fast DDS gives an endpoint that asks for nothing. */
        static Qos defaultQos(int kind) {
            return qos(kind, kind == Xrce.WRITER, kind == Xrce.WRITER, 0);
        }

        /** A depth of 0 is none declared. DDS makes that 1, which would thin a burst of commands. */
        static Qos qos(int kind, boolean reliable, boolean durable, int depth) {
            int undeclared = kind == Xrce.READER && !durable ? Qos.DEFAULT.depth() : 1;
            return new Qos(reliable, durable, depth > 0 ? depth : undeclared);
        }
    }

    /** A requester or a replier. The topics are empty where the device left them to the agent. */
    record Service(String name, String requestType, String replyType, String requestTopic, String replyTopic)
            implements Entity {
        /** One that is not spelt as ROS 2's goes by its own name and its request's type. */
        public org.skybridge.api.call.Service in(int domain) {
            return Objects.requireNonNullElse(
                    org.skybridge.api.call.Service.fromDds(domain, requestTopic, requestType),
                    new org.skybridge.api.call.Service(
                            domain, name, RosNames.typeFromDds(requestType).replaceFirst("_Request$", "")));
        }
    }
}
