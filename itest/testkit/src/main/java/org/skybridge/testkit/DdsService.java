package org.skybridge.testkit;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import org.skybridge.api.call.Service;

/** Clients and servers on a {@link DdsPeer}, in the convention of its vendor's ROS 2 layer. */
public final class DdsService {
    private static final AtomicLong IDS = new AtomicLong(new Random().nextLong(1L << 60));
    private static final int HEADER_BYTES = 16;
    private static final int GUID_DIGITS = 32;
    private static final int IDENTITY_DIGITS = 48;
    private static final String UNKNOWN_NUMBER = "ffffffff00000000";

    /** A client. Its calls are numbered from 1. */
    public static final class Client {
        /** By the number of the call. */
        public final Map<Long, byte[]> replies = new ConcurrentHashMap<>();

        private final DdsPeer peer;
        private final Service service;
        private final long id = IDS.incrementAndGet();
        private final DdsPeer.Endpoint writer;
        private volatile DdsPeer.Endpoint reader;
        private volatile String replyTo;
        private long calls;

        /** It has no reply reader until it {@link #listen}s. */
        public Client(DdsPeer peer, Service service) {
            this.peer = peer;
            this.service = service;
            writer = peer.writer(service.ddsRequestTopic(), service.requestType(), policy(peer, "clientid", id));
            replyTo = writer.guid();
        }

        public Client listen() {
            reader = peer.reader(service.ddsReplyTopic(), service.replyType(), policy(peer, "clientid", id));
            reader.listen(this::onReply);
            if (peer.vendor == DdsVendor.FAST_DDS && calls == 0) {
                replyTo = reader.guid();
                writer.relate(replyTo + UNKNOWN_NUMBER);
            }
            return this;
        }

        /** How many servers it is matched with. */
        public int servers() {
            return reader == null ? writer.matches() : Math.min(writer.matches(), reader.matches());
        }

        /** Its own and other clients'. */
        public int repliesSeen() {
            return reader.sampleCount();
        }

        public long call(byte[] request) {
            calls++;
            byte[] header =
                    little(new byte[HEADER_BYTES]).putLong(id).putLong(calls).array();
            writer.write(peer.vendor == DdsVendor.CYCLONE ? headed(header, request) : request);
            return calls;
        }

        private void onReply(String identities, byte[] body) {
            if (peer.vendor == DdsVendor.CYCLONE) {
                if (little(body).getLong(0) == id) {
                    replies.put(little(body).getLong(Long.BYTES), message(body));
                }
            } else if (identities.startsWith(replyTo, IDENTITY_DIGITS)) {
                replies.put(HexFormat.fromHexDigitsToLong(identities.substring(IDENTITY_DIGITS + GUID_DIGITS)), body);
            }
        }
    }

    /** A server. */
    public static final class Server {
        public final List<byte[]> requests = new CopyOnWriteArrayList<>();

        private final DdsPeer peer;
        private final UnaryOperator<byte[]> answer;
        private final DdsPeer.Endpoint writer;
        private final DdsPeer.Endpoint reader;

        /** An answer of null is none. */
        public Server(DdsPeer peer, Service service, UnaryOperator<byte[]> answer) {
            this.peer = peer;
            this.answer = answer;
            DdsPeer.Policy policy = policy(peer, "serviceid", IDS.incrementAndGet());
            writer = peer.writer(service.ddsReplyTopic(), service.replyType(), policy);
            reader = peer.reader(service.ddsRequestTopic(), service.requestType(), policy);
            reader.listen(this::onRequest);
        }

        /** How many clients it is matched with. */
        public int clients() {
            return Math.min(writer.matches(), reader.matches());
        }

        private void onRequest(String identities, byte[] body) {
            boolean hasHeader = peer.vendor == DdsVendor.CYCLONE;
            byte[] request = hasHeader ? message(body) : body;
            requests.add(request);
            byte[] reply = answer.apply(request);
            if (reply != null && !hasHeader) {
                String related = identities.substring(IDENTITY_DIGITS, IDENTITY_DIGITS + GUID_DIGITS);
                writer.relate(related + identities.substring(GUID_DIGITS, IDENTITY_DIGITS));
                writer.write(reply);
            } else if (reply != null) {
                writer.write(headed(body, reply));
            }
        }
    }

    private DdsService() {}

    private static DdsPeer.Policy policy(DdsPeer peer, String key, long id) {
        return new DdsPeer.Policy(true, false, 0, 0, 0, peer.vendor == DdsVendor.CYCLONE ? key + "=" + id + ";" : "");
    }

    private static byte[] headed(byte[] header, byte[] message) {
        return ByteBuffer.allocate(HEADER_BYTES + message.length)
                .put(header, 0, HEADER_BYTES)
                .put(message)
                .array();
    }

    private static byte[] message(byte[] body) {
        return Arrays.copyOfRange(body, HEADER_BYTES, body.length);
    }

    private static ByteBuffer little(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
