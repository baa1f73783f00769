package org.skybridge.zenoh.ros;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.routing.Declaration;
import org.skybridge.zenoh.routing.DeclarationKind;
import org.skybridge.zenoh.routing.Face;
import org.skybridge.zenoh.session.ZenohDrops;

/** The gateway's subscriber to one topic. A durable one also asks each publisher's cache for earlier samples. */
final class TopicSubscriber implements GraphTokens.Member {
    private static final Pattern CACHE_CLOCK = Pattern.compile("/@adv/pub/([0-9a-f]{1,32})/");

    private final ZenohNetwork network;
    private final Topic topic;
    private final KeyExpr pattern;
    private final int serial;
    private final Inlet inlet;
    private final ZenohDrops drops;
    private final Sample sample = new Sample();
    private final ArrayDeque<Handle> held = new ArrayDeque<>();
    private final @Nullable HistoryMerger history;
    private boolean isTelemetry;
    private long telemetryVersion = -1;

    private final boolean isPx4Output;
    private final FindingSet findings;
    private GraphTokens.@Nullable Entry entry;
    private long count;
    private boolean closed;

    /** The subscriber on one key expression: the topic's own, or a bridge's. */
    final class KeySubscriber implements Declaration.Handler {
        private ValueFormat format;

        /** The key of the last sample, and its hash. */
        private KeyExpr lastKey = KeyExpr.EVERYTHING;

        private String lastHash = "";

        private KeySubscriber(ValueFormat format) {
            this.format = format;
        }

        /** In this order, a router tells of a cache before it passes on a live sample. */
        private Handle open(KeyExpr key) {
            Handle caches = history == null ? () -> {} : network.watchCaches(KeyExpr.of(key + "/@adv/pub/**"), this);
            Handle subscriber = network.broker.declare(new Declaration(DeclarationKind.SUBSCRIBER, key, this));
            return () -> List.of(subscriber, caches).forEach(Handle::close);
        }

        /** Queries a publisher's cache that has appeared. The cache's token and its queryable have the same key. */
        void onCache(Declaration token) {
            KeyExpr key = KeyExpr.parse(token.key.withoutCache());
            if (token.owner == null || history == null || key == null || !accepts(key) || token.owner.refuses(key)) {
                return;
            }
            Matcher clock = CACHE_CLOCK.matcher(token.key.text());
            byte[] id =
                    clock.find() && !network.vehicleTokens.isCommand(pattern) ? new Zid(clock.group(1)).toWire() : null;
            Handle hold = id == null ? () -> {} : history.await(Payload.digest(id, 0, id.length));
            network.broker.queries.ask(
                    token.owner, token.key, "_anyke;_max=" + topic.qos().depth(), new Declaration.Handler() {
                        @Override
                        public void onReply(Face from, Payload put, long receivedNs) {
                            if (history != null && read(from, key, put, put.writtenNs)) {
                                history.onCached(sample, put);
                            }
                        }

                        @Override
                        public void onEnd() {
                            hold.close();
                        }
                    });
        }

        @Override
        public boolean accepts(KeyExpr key) {
            String hash = TopicKeys.hashOf(key);
            return format != ValueFormat.ROS || (!hash.isEmpty() && TopicKeys.agrees(topic, hash));
        }

        @Override
        public void onSample(Face from, KeyExpr key, Payload put, long receivedNs) {
            if (!read(from, key, put, isTelemetry() ? receivedNs : put.writtenNs)) {
                return;
            }
            if (history == null) {
                inlet.publish(sample);
            } else {
                history.onLive(sample, put);
            }
        }

        /** Points the sample at the Put. False if it is not to be published. */
        private boolean read(Face from, KeyExpr key, Payload put, long writtenNs) {
            long marked = WriterMetadata.markedOrigin(put);
            // A gateway that writes a ROS topic under a bridge's key also writes it under rmw_zenoh's.
            if (closed || (marked != 0 && format != ValueFormat.ROS && TopicKeys.isRos(topic))) {
                return false;
            }
            // The sample's own key may be a bridge's, or have wildcards.
            if (network.vehicleTokens.withholds(pattern)) {
                drops.vehicleRefused.increment();
                return false;
            }
            if (!key.equals(lastKey)) {
                lastKey = key;
                lastHash = TopicKeys.hashOf(key);
            }
            int bytes = inlet.sampleBytes(lastHash);
            Sample.Encoding encoding = format.of(put, bytes).read(put, sample, network.textBuffer, drops);
            if (encoding == null) {
                return false;
            }
            if (isPx4Output) {
                unpad(bytes, from.isPico);
            }
            boolean attached = format == ValueFormat.ROS && WriterMetadata.hasAttachment(put);
            long origin = marked != 0 ? marked : attached ? WriterMetadata.gidDigest(put) : from.id.hashCode();
            sample.stamp(encoding, origin, attached ? WriterMetadata.sequence(put) : ++count, writtenNs);
            return true;
        }
    }

    /** PX4's Zenoh module sends its whole buffer, about 24 bytes more than the message, and Fast DDS refuses that. */
    private void unpad(int definedBytes, boolean isFromPico) {
        if (definedBytes > 0) {
            sample.wrap(sample.buffer(), sample.offset(), Math.min(definedBytes, sample.length()));
        }
        if (definedBytes > 0 && findings.size() > 0) {
            findings.close();
        } else if (definedBytes == 0 && isFromPico && findings.size() == 0 && sample.length() % Long.BYTES == 0) {
            findings.raise(
                    "padded_samples",
                    network.context.link().name(),
                    "PX4's Zenoh module pads its samples, and the gateway has no definition that matches "
                            + topic.type() + " by which to trim them. Nodes on Fast DDS may refuse them",
                    "Name the px4_msgs of this firmware under 'types:', or start the gateway in a shell that has sourced them.");
        }
    }

    TopicSubscriber(ZenohNetwork network, Topic topic, KeyExpr pattern, int serial, Inlet inlet) {
        this.network = network;
        this.topic = topic;
        this.pattern = pattern;
        this.serial = serial;
        this.inlet = inlet;
        this.drops = network.context.drops();
        this.history = topic.qos().durable()
                ? new HistoryMerger(inlet, network.context.link().buffers(), drops)
                : null;

        this.isPx4Output = TopicKeys.isRos(topic) && TopicKeys.isPx4Output(topic.name());
        this.findings = new FindingSet(network.context.link().health());
        held.push(findings);
    }

    /** A vehicle's own report is worth having however late it comes, so its way here is not counted as age. */
    private boolean isTelemetry() {
        if (telemetryVersion != network.broker.declarations.version()) {
            telemetryVersion = network.broker.declarations.version();
            isTelemetry = TopicKeys.isOfAutopilot(topic.name()) && !network.vehicleTokens.isCommand(pattern);
        }
        return isTelemetry;
    }

    void start() {
        ValueFormat format = ValueFormat.of(topic, network.context.options());
        KeySubscriber own = new KeySubscriber(format);
        held.push(network.graph.watch(topic));
        held.push(network.bridges.whileAnnounced(LivelinessTokens.PUBLISHER, topic, key -> {
            if (format == ValueFormat.ROS) {
                return new KeySubscriber(ValueFormat.WITH_HEADER).open(key);
            }
            own.format = ValueFormat.WITH_HEADER;
            return () -> own.format = format;
        }));
        held.push(own.open(pattern));
        if (!topic.type().isEmpty()) {
            entry = network.graph.add(topic, LivelinessTokens.SUBSCRIPTION, serial, TopicKeys.hashOf(topic));
            held.push(entry);
        }
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        if (entry != null) {
            entry.nameNodes(nodes);
        }
    }

    @Override
    public void close() {
        if (network.forget(this)) {
            closed = true;
            held.forEach(Handle::close);
            if (history != null) {
                history.close();
            }
        }
    }
}
