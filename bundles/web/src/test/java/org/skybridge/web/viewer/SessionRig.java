package org.skybridge.web.viewer;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.http.websocketx.TextWebSocketFrame;
import io.netty.handler.codec.http.websocketx.WebSocket13FrameDecoder;
import io.netty.handler.codec.http.websocketx.WebSocketFrame;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.skybridge.api.health.Finding;
import org.skybridge.api.registry.Publisher;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.registry.TopicSpec;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Sample;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.ServiceInfo;
import org.skybridge.registry.TopicRegistry;
import org.skybridge.testkit.Bytes;
import org.skybridge.testkit.FakeBuffers;
import org.skybridge.types.TypeLibrary;
import org.skybridge.web.channel.ChannelTable;
import org.skybridge.web.channel.GatewayServices;
import org.skybridge.web.channel.Survey;

/** One session on a real registry, with a clock that the test moves. Netty's decoder reads what it writes. */
final class SessionRig {
    static final String INT32 = "std_msgs/msg/Int32";

    record Data(int subscription, long timeNs, int number, int bytes) {}

    final FakeBuffers buffers = new FakeBuffers();
    final TypeLibrary types = new TypeLibrary("");
    final List<String> texts = new ArrayList<>();
    final List<Data> data = new ArrayList<>();
    long nowNs = 1_000_000_000;
    TopicRegistry registry = new TopicRegistry(buffers, () -> nowNs);
    final ChannelTable table = new ChannelTable(services(), link -> true, name -> name.startsWith("/cmd"));
    List<Finding> findings = List.of();
    List<Topic> readers = List.of();
    List<ServiceInfo> served = List.of();
    final Feeds feeds = new Feeds(table);
    final Session session;
    /** The time that the viewer had been told when each sample came. */
    final List<Long> toldNs = new ArrayList<>();

    final Batch batch = new Batch();
    final Frames out = new Frames();
    private final EmbeddedChannel decoder = new EmbeddedChannel(new WebSocket13FrameDecoder(false, false, 16 << 20));
    private long latestToldNs;

    SessionRig(BiFunction<ChannelTable, Feeds, Session> protocol) {
        session = protocol.apply(table, feeds);
    }

    private GatewayServices services() {
        return new GatewayServices(null, registry, null, null, types, null, null, List.of());
    }

    Publisher advertise(String device, int domain, String topic, String type) {
        return registry.advertise(
                new TopicId("fc", device, domain, topic, 0), new TopicSpec(type, TopicSpec.VARIABLE, Qos.DEFAULT));
    }

    void publish(Publisher publisher, byte[] body) {
        assertTrue(publisher.publish(new Sample().wrap(ByteBuffer.wrap(body), 0, body.length)));
    }

    void publish(Publisher publisher, int number) {
        publish(publisher, Bytes.le(number, 4));
    }

    void send(String json) {
        session.onText(JsonObject.parse(json.replace('\'', '"')));
    }

    void subscribe(int id, String name) {
        send("{'op':'subscribe','subscriptions':[{'id':%d,'channelId':%d}]}".formatted(id, table.named(name).id));
    }

    void tick() {
        tick(1 << 20);
    }

    /** As {@code Viewer} does it, with that much room in the window. */
    void tick(int room) {
        nowNs += Viewers.TICK_NS;
        Survey.Condition condition = new Survey.Condition(nowNs, List.of(), List.of(), findings, List.of());
        table.refresh(services(), new Survey(0, Map.of(), readers, served, condition));
        feeds.poll(nowNs);
        out.clear();
        batch.clear();
        session.catchUp(out, nowNs, 0);
        feeds.fill(batch, room, false, nowNs);
        batch.moveTo(out, session);
        decoder.writeInbound(Unpooled.copiedBuffer(out.array(), 0, out.size()));
        for (WebSocketFrame frame = decoder.readInbound(); frame != null; frame = decoder.readInbound()) {
            take(frame);
            frame.release();
        }
    }

    private void take(WebSocketFrame frame) {
        var bytes = frame.content();
        if (frame instanceof TextWebSocketFrame text) {
            texts.add(text.text().replace('"', '\''));
        } else if (bytes.readByte() == 2) {
            latestToldNs = bytes.readLongLE();
        } else {
            int subscription = bytes.readIntLE();
            long timeNs = bytes.readLongLE();
            assertEquals(0x00010000, bytes.readInt());
            data.add(new Data(subscription, timeNs, bytes.getIntLE(bytes.readerIndex()), bytes.readableBytes()));
            toldNs.add(latestToldNs);
        }
    }

    List<Integer> numbers(int subscription) {
        return data.stream()
                .filter(one -> one.subscription == subscription)
                .map(Data::number)
                .toList();
    }

    long textsWith(String part) {
        return texts.stream().filter(text -> text.contains(part)).count();
    }
}
