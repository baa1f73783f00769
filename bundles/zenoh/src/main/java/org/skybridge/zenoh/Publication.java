package org.skybridge.zenoh;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.topic.Sample;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Payload;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zid;

/**
 * An outlet under one key: its tokens, and the form of its Puts. A durable one is what Zenoh calls an advanced
 * publisher, with a queryable for its history and timestamps by which a subscriber joins that to the live samples.
 */
final class Publication implements Declaration.Local, Graph.Member {
    private static final Pattern MOST_SAMPLES = Pattern.compile("(?:^|;)_max=(\\d{1,9})(?:;|$)");

    final KeyExpr key;

    private final TopicOutlet outlet;
    private final Broker broker;
    private final Message message;
    private final Graph.Entry entry;
    private final byte[] clock;
    private final byte[] encoding;
    private final KeyExpr cacheKey;
    private final List<Handle> held = new ArrayList<>();
    private @Nullable Handle cacheToken;

    Publication(Endpoints endpoints, TopicOutlet outlet, String hash, long origin, Set<String> nodes) {
        this.outlet = outlet;
        this.broker = endpoints.broker;
        this.message = endpoints.node.message();
        this.key = TopicKeys.key(outlet.topic, hash);
        this.encoding = Stamps.encoding(origin);
        this.entry = endpoints.graph.add(outlet.topic, Tokens.PUBLISHER, origin, hash);
        entry.nameNodes(nodes);
        held.add(entry);
        // A subscriber keeps its place for each clock, so each writer has its own, which a change of node leaves alone.
        this.clock = Tokens.gid(KeyExpr.of(endpoints.node.zid() + "/" + origin + "/" + hash));
        this.cacheKey = KeyExpr.of(key + "/@adv/pub/" + Zid.fromWire(clock) + "/uhlc/_");
        if (outlet.history != null) {
            held.add(broker.declare(new Declaration(Kind.QUERYABLE, cacheKey, this)));
            announceHistory();
        }
    }

    @Override
    public void nameNodes(Set<String> nodes) {
        entry.nameNodes(nodes);
    }

    /** Subscribers ask for the history when this token appears. */
    void announceHistory() {
        if (cacheToken != null) {
            cacheToken.close();
        }
        cacheToken = broker.declare(Declaration.token(cacheKey));
    }

    void push(Target target, Sample value, long sequence, long wallNs, long expiresNs) {
        byte[] gid = entry.gid();
        WireWriter head = target.startPush(message.start(value.buffer(), value.offset(), value.length()), 0);
        writePut(head, target.face(), value, sequence, wallNs, gid);
        target.face().outbox.sendRouted(message, outlet.topic.qos().reliable(), expiresNs, target.drops());
    }

    @Override
    public void onQuery(Queries.Promise query, KeyExpr asked, Payload body, long receivedNs) {
        if (!broker.vehicles.refuses(query.asker, key)) {
            replay(
                    query.asker,
                    query.id,
                    new String(body.bytes, body.parametersAt, body.parametersLength, StandardCharsets.UTF_8));
        }
        query.close();
    }

    private void replay(Face from, long requestId, String parameters) {
        History history = Objects.requireNonNull(outlet.history);
        byte[] gid = entry.gid();
        Matcher most = MOST_SAMPLES.matcher(parameters);
        int count = most.find() ? Math.min(Integer.parseInt(most.group(1)), history.depth()) : history.depth();
        for (long sequence = outlet.sequence() - count + 1; sequence <= outlet.sequence(); sequence++) {
            History.Slot slot = history.find(sequence);
            if (slot != null) {
                WireWriter head = message.start(slot.value.buffer(), 0, slot.value.length());
                head.u8(Wire.RESPONSE | Wire.SUFFIX).varint(requestId).key(key).u8(Wire.REPLY);
                writePut(head, from, slot.value, sequence, slot.wallNs, gid);
                from.outbox.send(message);
            }
        }
    }

    private void writePut(WireWriter head, Face to, Sample value, long sequence, long wallNs, byte[] gid) {
        boolean timestamped = outlet.history != null;
        boolean marked = to.leadsToGateways;
        boolean attached = outlet.values == Values.ROS;
        head.u8(Wire.PUT
                | (timestamped ? Wire.TIMESTAMPED : 0)
                | (marked ? Wire.ENCODED : 0)
                | (attached ? Wire.EXTENDED : 0));
        if (timestamped) {
            Stamps.writeTimestamp(head, wallNs, clock);
        }
        if (marked) {
            head.raw(encoding);
        }
        if (attached) {
            Stamps.writeAttachment(head.u8(Wire.EXT_ATTACHMENT), sequence, wallNs, gid);
        }
        outlet.values.writePrefix(head, value);
    }

    @Override
    public void close() {
        if (cacheToken != null) {
            cacheToken.close();
        }
        held.forEach(Handle::close);
    }
}
