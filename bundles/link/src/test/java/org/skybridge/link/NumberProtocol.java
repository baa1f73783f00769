package org.skybridge.link;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.skybridge.api.Handle;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Peer;
import org.skybridge.api.link.Protocol;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.link.SessionInfo;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.route.Device;
import org.skybridge.api.topic.Qos;
import org.skybridge.api.topic.Topic;

/**
 * A toy protocol. A frame is a kind, a session id and a number, then any padding. {@code H} opens a session, {@code N}
 * carries a number either way, and {@code P} is answered at once. {@code B} takes a buffer and keeps it, and {@code W} holds samples back.
 */
public final class NumberProtocol implements Protocol {
    public final List<String> events = new CopyOnWriteArrayList<>();
    public final List<Integer> got = Collections.synchronizedList(new ArrayList<>());
    public final AtomicLong oldestNs = new AtomicLong();

    /** Whether samples are sent with their expiry, and the reasons for which the link took them back. */
    public volatile boolean expiring;

    public final List<DropReason> takenBack = new CopyOnWriteArrayList<>();
    private final ProtocolInfo info;

    public NumberProtocol(String name, String serialFraming, ProtocolInfo.Trait... traits) {
        info = new ProtocolInfo(name, Set.of(traits), Set.of("fail"), serialFraming);
    }

    public static byte[] frame(char kind, int id, int number, int length) {
        return ByteBuffer.allocate(length)
                .put((byte) kind)
                .put((byte) id)
                .putInt(number)
                .array();
    }

    public static int number(ByteBuffer frame) {
        return frame.duplicate().getInt(frame.position() + 2);
    }

    @Override
    public ProtocolInfo info() {
        return info;
    }

    @Override
    public boolean recognises(ByteBuffer frame) {
        return frame.remaining() == 6
                && frame.get(frame.position()) == info.name().charAt(0);
    }

    @Override
    public Function<LinkContext, Engine> prepare(LinkSpec link, Map<String, String> environment) {
        return context -> {
            if (link.options().containsKey("fail")) {
                throw new RefusedException("told to fail");
            }
            return new Sessions(context);
        };
    }

    private record Session(int id, Device device) {}

    private final class Sessions implements Engine {
        private final LinkContext link;
        private final List<Session> sessions = new ArrayList<>();

        Sessions(LinkContext link) {
            this.link = link;
        }

        @Override
        public void onFrame(Peer peer, ByteBuffer frame, long receivedNs) {
            int kind = frame.get(frame.position());
            int id = frame.get(frame.position() + 1);
            if (kind == 'H') {
                open(peer, id);
            } else if (kind == '!') {
                throw new IllegalStateException("a planted fault");
            } else if (kind == 'B') {
                got.add(link.buffers().take(4096).capacity());
            } else if (kind == 'W') {
                peer.holdSamples(number(frame) == 1);
                got.add(number(frame));
            } else if (kind == 'P') {
                peer.send(frame);
            } else if (kind == 'N' && (peer.session() != null || info.has(ProtocolInfo.Trait.DIALS))) {
                oldestNs.accumulateAndGet(link.nowNs() - receivedNs, Math::max);
                got.add(number(frame));
            }
        }

        private void open(Peer peer, int id) {
            Device device = link.exchange().openDevice("d" + id, id);
            Handle unused = device.openReader(
                    new Topic(0, "/down", "t", new Qos(false, false, 4096)), "", (sample, expiresNs) -> {
                        ByteBuffer frame = ByteBuffer.wrap(sample.toBytes());
                        return peer.room() > 0
                                && peer.send(
                                        frame,
                                        expiring ? expiresNs : Long.MAX_VALUE,
                                        (reason, count) -> takenBack.add(reason));
                    });
            Session session = new Session(id, device);
            peer.session(session);
            sessions.add(session);
            events.add("hello " + id);
        }

        @Override
        public void onPeerUp(Peer peer) {
            events.add("up");
            peer.send(ByteBuffer.wrap(frame('H', 1, 0, 6)));
        }

        @Override
        public void onPeerLost(Peer peer) {
            events.add("lost");
        }

        @Override
        public void onPortReopened(Peer peer) {
            events.add("reopened");
        }

        @Override
        public void seek(Peer peer) {
            peer.send(ByteBuffer.wrap(frame('S', 0, 0, 6)));
        }

        @Override
        public boolean continues(Peer peer, ByteBuffer frame, String address) {
            return frame.get(frame.position()) == 'N'
                    && ((Session) peer.session()).id() == frame.get(frame.position() + 1);
        }

        @Override
        public List<SessionInfo> sessions() {
            return sessions.stream()
                    .map(s -> new SessionInfo(link.name(), "d" + s.id(), "", "", 0, 0, 0, 1, Map.of()))
                    .toList();
        }

        @Override
        public void close() {
            events.add("close");
        }
    }
}
