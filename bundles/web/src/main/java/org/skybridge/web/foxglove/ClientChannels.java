package org.skybridge.web.foxglove;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Doctor;
import org.skybridge.internal.text.Words;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.viewer.JsonObject;

/** The topics that one viewer publishes. They enter on the link {@code local}, as a deployed bundle's do. */
final class ClientChannels implements Handle {
    private static final int MAX_CHANNELS = 256;

    private final ChannelTable table;
    private final Predicate<String> writable;
    private final Map<Integer, ClientChannel> channels = new HashMap<>();

    ClientChannels(ChannelTable table, Predicate<String> writable) {
        this.table = table;
        this.writable = writable;
    }

    void advertise(JsonObject given) {
        int id = given.id("id");
        String topic = given.text("topic");
        unadvertise(id);
        try {
            if (!TopicPattern.parse(topic).isLiteral()
                    || !Words.printable(topic).equals(topic)) {
                throw new RefusedException("that is not the name of one topic");
            }
            if (!writable.test(topic)) {
                throw new RefusedException("it is not among the 'writable' topics under 'web' in the gateway file");
            }
            if (channels.size() == MAX_CHANNELS) {
                throw new RefusedException("a viewer publishes at most " + MAX_CHANNELS + " topics");
            }
            Cdr.require(given.text("encoding"));
            ClientChannel channel = new ClientChannel(topic, typeOf(given.text("schemaName")));
            // A network's readers need time to discover the writer.
            channel.open();
            channels.put(id, channel);
        } catch (RefusedException e) {
            throw cannotPublish(topic, e);
        }
    }

    private static String typeOf(String schemaName) {
        if (schemaName.length() > Topic.MAX_NAME || !schemaName.matches("\\w+(/\\w+){1,2}")) {
            throw new RefusedException("its schemaName is not a type such as std_msgs/msg/String");
        }
        return schemaName.replaceFirst("^(\\w+)/(\\w+)$", "$1/msg/$2");
    }

    void unadvertise(int id) {
        ClientChannel channel = channels.remove(id);
        if (channel != null) {
            channel.close();
        }
    }

    void publish(int id, ByteBuffer payload, long sentNs) {
        ClientChannel channel = channels.get(id);
        if (channel == null) {
            throw new RefusedException("cannot publish on channel " + Integer.toUnsignedString(id)
                    + ": it was not advertised, or was refused");
        }
        try {
            channel.publish(Cdr.take(payload, table.gateway().type(channel.type), sentNs));
        } catch (RefusedException e) {
            throw cannotPublish(channel.topic, e);
        }
    }

    private static RefusedException cannotPublish(String topic, RefusedException cause) {
        return new RefusedException("cannot publish " + topic + ": " + cause.getMessage(), cause);
    }

    @Override
    public void close() {
        channels.values().forEach(ClientChannel::close);
        channels.clear();
    }

    private final class ClientChannel {
        final String topic;
        final String type;
        private @Nullable Publisher publisher;
        private long sequence;

        ClientChannel(String topic, String type) {
            this.topic = topic;
            this.type = type;
        }

        /** It takes an instance of its own, since closing ends a node for all its publishers. Instance 0 is left to bundles. */
        Publisher open() {
            close();
            Registry registry = table.gateway().registry();
            if (registry == null) {
                throw new RefusedException(Doctor.notServing("registry"));
            }
            for (int instance = 1; instance < Registry.MAX_INSTANCES; instance++) {
                TopicId id = TopicId.fromLocal(topic).withInstance(instance);
                TopicInfo node = registry.topic(id);
                if (node == null || !node.advertised()) {
                    publisher = registry.advertise(id, new TopicSpec(type, TopicSpec.VARIABLE, Qos.DEFAULT));
                    return publisher;
                }
            }
            throw new RefusedException("too many viewers publish it already");
        }

        void publish(Sample sample) {
            sample.stamp(sample.encoding(), 0, ++sequence, sample.receivedNs());
            // A publisher ends with its registry.
            if ((publisher == null || !publisher.publish(sample)) && !open().publish(sample)) {
                throw new RefusedException("it is too large, or the gateway's buffer budget is spent");
            }
        }

        void close() {
            if (publisher != null) {
                publisher.close();
                publisher = null;
            }
        }
    }
}
