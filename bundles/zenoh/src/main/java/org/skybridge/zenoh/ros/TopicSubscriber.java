package org.skybridge.zenoh.ros;

import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.route.Inlet;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Zid;
import org.skybridge.zenoh.mapping.LivelinessTokens;
import org.skybridge.zenoh.mapping.TopicKeys;
import org.skybridge.zenoh.mapping.ValueFormat;
import org.skybridge.zenoh.mapping.WriterMetadata;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;

/** The gateway's subscriber to one topic. A durable one also asks each publisher's cache for earlier samples. */
final class TopicSubscriber extends Endpoint {
    private static final Pattern CACHE_CLOCK = Pattern.compile("/@adv/pub/([0-9a-f]{1,32})/");

    private final Inlet inlet;
    private final Sample sample = new Sample();
    private final @Nullable HistoryMerger history;
    private final boolean isPx4Output;
    private boolean isTelemetry;
    private long telemetryVersion = -1;
    private long count;

    /** The subscriber on one key expression: the topic's own, or a bridge's. */
    private final class KeySubscriber implements Declaration.Handler {
        private ValueFormat format;

        /** The key of the last sample, and its hash. */
        private KeyExpr lastKey = KeyExpr.EVERYTHING;

        private String lastHash = "";

        KeySubscriber(ValueFormat format) {
            this.format = format;
        }

        /** In this order, a router tells of a cache before it passes on a live sample. */
        Handle open(KeyExpr key) {
            Handles open = new Handles();
            if (history != null) {
                KeyExpr caches = KeyExpr.of(key + "/@adv/pub/**");
                broker.declarations.remote(DeclarationKind.TOKEN, caches).forEach(token -> onCache(token, true));
                open.add(broker.watch(DeclarationKind.TOKEN, caches, this::onCache));
            }
            open.add(broker.declare(DeclarationKind.SUBSCRIBER, key, this, false));
            return open;
        }

        /** Queries a publisher's cache that has appeared. The cache's token and its queryable have the same key. */
        private void onCache(Declaration token, boolean made) {
            HistoryMerger merger = Objects.requireNonNull(history);
            Face owner = Objects.requireNonNull(token.owner);
            KeyExpr key = KeyExpr.parse(token.key.withoutCache());
            if (!made || key == null || !accepts(key) || owner.refuses(key)) {
                return;
            }
            Matcher clock = CACHE_CLOCK.matcher(token.key.text());
            boolean waits = clock.find() && !network.vehicleTokens.isCommand(pattern);
            byte[] id = waits ? new Zid(clock.group(1)).toWire() : null;
            Handle hold = id == null ? Handles.NONE : merger.await(Payload.digest(id, 0, id.length));
            broker.queries.ask(owner, token.key, "_anyke;_max=" + topic.qos().depth(), new Declaration.Handler() {
                @Override
                public void onReply(Face from, Payload put) {
                    if (read(from, key, put, put.writtenNs)) {
                        merger.onCached(sample, put);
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
        public void onSample(Face from, KeyExpr key, Payload put) {
            network.firstSamples.deliverIfDue();
            if (!read(from, key, put, isTelemetry() ? put.receivedNs : put.writtenNs)) {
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
                context.drops().vehicleRefused.increment();
                return false;
            }
            if (!key.equals(lastKey)) {
                lastKey = key;
                lastHash = TopicKeys.hashOf(key);
            }
            int bytes = inlet.sampleBytes(lastHash);
            Sample.Encoding encoding = format.of(put, bytes).read(put, sample, network.textBuffer, context.drops());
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

    TopicSubscriber(ZenohNetwork network, Topic topic, int serial, Inlet inlet) {
        super(network, topic);
        this.inlet = inlet;
        Buffers memory = context.link().buffers();
        this.history = topic.qos().durable() ? held.add(new HistoryMerger(inlet, memory, context.drops())) : null;
        this.isPx4Output = TopicKeys.isRos(topic) && TopicKeys.isPx4Output(topic.name());

        ValueFormat format = ValueFormat.of(topic, context.options());
        KeySubscriber own = new KeySubscriber(format);
        held.add(network.bridges.whileAnnounced(LivelinessTokens.PUBLISHER, topic, key -> {
            if (format == ValueFormat.ROS) {
                return new KeySubscriber(ValueFormat.WITH_HEADER).open(key);
            }
            own.format = ValueFormat.WITH_HEADER;
            return () -> own.format = format;
        }));
        held.add(own.open(pattern));
        if (!topic.type().isEmpty()) {
            held.add(new GraphEntry(this, LivelinessTokens.SUBSCRIPTION, serial, TopicKeys.hashOf(topic)));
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
                    context.link().name(),
                    "PX4's Zenoh module pads its samples, and the gateway has no definition that matches "
                            + topic.type() + " by which to trim them. Nodes on Fast DDS may refuse them",
                    "Name the px4_msgs of this firmware under 'types:', or start the gateway in a shell that has sourced them.");
        }
    }

    /** A vehicle's own report is worth having however late it comes, so its way here is not counted as age. */
    private boolean isTelemetry() {
        if (telemetryVersion != broker.declarations.version()) {
            telemetryVersion = broker.declarations.version();
            isTelemetry = TopicKeys.isOfAutopilot(topic.name()) && !network.vehicleTokens.isCommand(pattern);
        }
        return isTelemetry;
    }
}
