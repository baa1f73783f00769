package org.skybridge.router;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicInfo;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.route.Sink;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.calls.LocalCalls;
import org.skybridge.router.forwarding.TopicNodes;
import org.skybridge.router.topics.IdleEndpoints;
import org.skybridge.router.topics.TopicResolver;

/**
 * The link {@code local}: one device whose writers are the nodes that applications advertise, and whose readers are
 * the nodes that they subscribe to. Both outlive the application by a while, so that it can be updated with no loss.
 */
final class LocalLink {
    private static final Qos READER_QOS = new Qos(false, false, 64);

    final LocalCalls calls;
    private final Loop loop;
    private final TopicNodes nodes;
    private final TopicResolver resolver;
    private final DeviceAttachment applications;
    private final Map<TopicId, Entry> entries = new HashMap<>();
    private @Nullable Handle listening;

    LocalLink(RouterParts router, DeviceAttachment applications) {
        this.applications = applications;
        calls = new LocalCalls(router.calls, applications.device);
        loop = router.loop;
        nodes = router.nodes;
        resolver = router.topics;
    }

    void attach(Registry registry) {
        entries.values().forEach(entry -> entry.attach(registry));
        listening = registry.listen(this::onChange);
        registry.topics().stream()
                .map(TopicInfo::id)
                .filter(id -> id.link().equals(TopicId.LOCAL))
                .forEach(this::refresh);
    }

    void detach() {
        if (listening != null) {
            listening.close();
            listening = null;
        }
        entries.values().forEach(Entry::detach);
    }

    /** On the thread that changed the node. */
    private void onChange(TopicId id) {
        if (!id.link().equals(TopicId.LOCAL)) {
            return;
        }
        if (loop.inLoop() && entries.containsKey(id)) {
            // This may be the echo of a step that the router is still taking.
            resolver.later(() -> refresh(id));
        } else {
            // The caller waits, so that an application's first sample finds its routes.
            loop.run("route a local topic", () -> refresh(id));
        }
    }

    private void refresh(TopicId id) {
        Registry registry = nodes.registry();
        if (registry == null || listening == null) {
            return;
        }
        TopicInfo node = registry.topic(id);
        Entry entry = entries.get(id);
        Topic topic = node == null ? null : topicOf(node);
        if (topic == null) {
            if (entry != null) {
                entry.linger.by(loop.nowNs() + IdleEndpoints.LINGER_NS);
            }
        } else if (entry != null && entry.topic.equals(topic)) {
            entry.linger.cancel();
            resolver.wakeRoutesOf(applications.device, id);
        } else {
            if (entry != null) {
                entry.close();
            }
            open(registry, id, topic);
        }
    }

    /** Null unless an application is using the node. */
    private static @Nullable Topic topicOf(TopicInfo node) {
        String name = node.id().name();
        TopicSpec spec = node.spec();
        if (node.id().equals(TopicId.toLocal(name))) {
            return node.readers().isEmpty() ? null : new Topic(0, name, "", READER_QOS);
        }
        boolean outgoing = node.id().withInstance(0).equals(TopicId.fromLocal(name));
        return outgoing && node.advertised() && spec != null ? new Topic(0, name, spec.type(), spec.qos()) : null;
    }

    private void open(Registry registry, TopicId id, Topic topic) {
        Entry entry = new Entry(id, topic);
        entries.put(id, entry);
        entry.attach(registry);
        entry.endpoint = entry.incoming
                ? applications.openReader(topic, "", entry)
                : applications.openWriter(topic, "", List.of(), id);
    }

    void close() {
        calls.close();
        List.copyOf(entries.values()).forEach(Entry::close);
        detach();
    }

    private final class Entry implements Sink {
        final TopicId id;
        final Topic topic;
        final boolean incoming;
        final Task linger;

        @Nullable
        Handle endpoint;

        private @Nullable Publisher publisher;

        Entry(TopicId id, Topic topic) {
            this.id = id;
            this.topic = topic;
            incoming = id.equals(TopicId.toLocal(id.name()));
            linger = loop.task("linger", this::close);
        }

        void attach(Registry registry) {
            if (incoming) {
                publisher = registry.advertise(id, new TopicSpec("", TopicSpec.VARIABLE, READER_QOS));
            }
        }

        void detach() {
            if (publisher != null) {
                publisher.close();
                publisher = null;
            }
        }

        @Override
        public boolean offer(Sample sample, long expiresNs) {
            if (publisher == null || !publisher.publish(sample)) {
                applications.device.link.counting.dropped(DropReason.NO_BUFFER, 1);
            }
            return true;
        }

        void close() {
            if (endpoint != null) {
                endpoint.close();
            }
            detach();
            if (incoming && nodes.registry() != null) {
                nodes.removeNode(id);
            }
            linger.close();
            entries.remove(id);
        }
    }
}
