package org.skybridge.dds.participant;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.dds.context.HostAddresses;
import org.skybridge.dds.context.SharedResources;
import org.skybridge.dds.discovery.ParticipantDiscovery;
import org.skybridge.dds.remote.EarlyMessages;
import org.skybridge.dds.remote.ReaderMatch;
import org.skybridge.dds.remote.RemoteEndpoint;
import org.skybridge.dds.remote.RemoteParticipant;
import org.skybridge.dds.remote.UnintroducedClients;
import org.skybridge.dds.remote.WriterMatch;
import org.skybridge.dds.wire.CacheChange;
import org.skybridge.dds.wire.Fragments;
import org.skybridge.dds.wire.Guid;
import org.skybridge.dds.wire.NumberSet;
import org.skybridge.dds.wire.ParameterReader;
import org.skybridge.dds.wire.Rtps;
import org.skybridge.dds.wire.SampleIdentity;
import org.skybridge.dds.wire.Submessages;

/** Takes a participant's datagrams apart, checks every length, and hands each submessage to whom it concerns. */
final class MessageReceiver {
    private static final int ENDED_BITS = 3;
    /** Smaller fragments would only serve to make the bookkeeping of a sample large. */
    private static final int MIN_FRAGMENT_BYTES = 32;

    private final SharedResources shared;
    private final Guid self;
    private final ParticipantDiscovery discovery;
    private final Guid probe = new Guid(0, 0, 0);
    private final CacheChange change = new CacheChange();
    private final Fragments fragments = new Fragments();
    private final NumberSet set = new NumberSet();
    private final ParameterReader inlineQos = new ParameterReader();

    // What is known of the datagram in hand.
    private ByteBuffer in = ByteBuffer.allocate(0);
    private InetAddress source = HostAddresses.LOOPBACK;
    private long receivedNs;
    private long senderHead;
    private int senderTail;
    private int vendor;
    private @Nullable RemoteParticipant sender;
    private long sourceWallNs;
    private boolean forUs;
    private boolean little;
    private int submessageAt;
    private int submessageEnd;

    MessageReceiver(SharedResources shared, Guid self, ParticipantDiscovery discovery) {
        this.shared = shared;
        this.self = self;
        this.discovery = discovery;
    }

    void onDatagram(ByteBuffer datagram, InetAddress from, long arrivedNs) {
        int at = datagram.position();
        int end = datagram.limit();
        in = datagram;
        source = from;
        receivedNs = arrivedNs;
        boolean isRtps = end - at >= Rtps.HEADER_BYTES && Rtps.octets(in, at) == Rtps.MAGIC && in.get(at + 4) == 2;
        if (!shared.hosts.admits(source)) {
            shared.drops.otherHost.increment();
            if (isRtps) {
                discovery.refusedHost(source);
            }
        } else if (!isRtps || !readMessage(at, end)) {
            shared.drops.malformed.increment();
        }
    }

    private boolean readMessage(int start, int end) {
        readSender(start + 4);
        sourceWallNs = CacheChange.NO_TIME;
        forUs = true;
        // The links of one gateway share the head of their prefix, and never talk to each other.
        for (int at = start + Rtps.HEADER_BYTES; at < end && senderHead != self.head(); ) {
            if (end - at < 4) {
                return false;
            }
            int id = in.get(at) & 0xff;
            int flags = in.get(at + 1);
            little = (flags & Rtps.FLAG_LITTLE) != 0;
            int length = Rtps.u16(in, at + 2, little);
            int next = length == 0 && id != Rtps.PAD && id != Rtps.INFO_TS ? end : at + 4 + length;
            submessageAt = at;
            submessageEnd = next;
            if (next > end || !readSubmessage(id, flags, at + 4, next)) {
                return false;
            }
            at = next;
        }
        return true;
    }

    /** From a version, a vendor and a prefix. Any message renews its sender's lease. */
    private void readSender(int at) {
        vendor = Rtps.u16(in, at + 2, false);
        senderHead = Rtps.longOctets(in, at + 4);
        senderTail = Rtps.octets(in, at + 12);
        findSender();
    }

    private void findSender() {
        sender = discovery.find(probe.probe(senderHead, senderTail, Rtps.PARTICIPANT));
        if (sender != null && !sender.maySpeakFrom(source)) {
            sender = null;
        }
        if (sender != null) {
            sender.heardNs = shared.link.nowNs();
            if (sender.isIntroduced && !sender.onThisHost) {
                sender.spokeFrom(source, sender.heardNs);
            }
        }
    }

    private boolean readSubmessage(int id, int flags, int at, int end) {
        int length = end - at;
        return switch (id) {
            case Rtps.INFO_TS -> readTime(flags, at, length);
            case Rtps.INFO_DST -> length >= 12 && readDestination(at);
            case Rtps.INFO_SRC -> length >= 20 && readSource(at);
            case Rtps.DATA -> forUs ? length >= 20 && readData(flags, at, end) : passOver(at, length);
            case Rtps.DATA_FRAG -> forUs ? length >= 32 && readFragments(flags, at, end) : passOver(at, length);
            case Rtps.HEARTBEAT -> !forUs || (length >= 28 && readHeartbeat(flags, at));
            case Rtps.GAP -> !forUs || (length >= 28 && readGap(at, end));
            case Rtps.ACKNACK -> !forUs || (length >= 24 && readAckNack(flags, at, end));
            case Rtps.NACK_FRAG -> !forUs || (length >= 28 && readNackFrag(at, end));
            default -> true;
        };
    }

    /** A writer goes on sending to the participant that had this port before, until that one's lease ends. */
    private boolean passOver(int at, int length) {
        if (length >= 12 && !Rtps.isBuiltin(Rtps.octets(in, at + 8))) {
            shared.drops.otherParticipant.increment();
        }
        return true;
    }

    private boolean readTime(int flags, int at, int length) {
        boolean absent = (flags & Rtps.FLAG_NO_TIME) != 0;
        boolean valid = !absent && length >= 8 && in.getInt(at) != -1;
        sourceWallNs = valid ? Rtps.timeNs(in, at, little) : CacheChange.NO_TIME;
        return absent || length >= 8;
    }

    private boolean readDestination(int at) {
        long head = Rtps.longOctets(in, at);
        int tail = Rtps.octets(in, at + 8);
        forUs = (head == 0 && tail == 0) || (head == self.head() && tail == self.tail());
        return true;
    }

    private boolean readSource(int at) {
        readSender(at + 4);
        sourceWallNs = CacheChange.NO_TIME;
        return true;
    }

    private boolean readData(int flags, int at, int end) {
        int payloadAt = readChangeHead(flags, at, at + 20, end);
        if (payloadAt < 0) {
            return false;
        }
        change.ended |= (flags & Rtps.FLAG_DATA) == 0;
        if ((flags & (Rtps.FLAG_DATA | Rtps.FLAG_KEY)) != 0) {
            change.payload(in, payloadAt, end - payloadAt);
        }
        if (Rtps.octets(in, at + 8) == Rtps.SPDP_WRITER) {
            discovery.onAnnouncement(
                    probe.probe(senderHead, senderTail, Rtps.PARTICIPANT), vendor, change, source, receivedNs);
            // Only a discovery server's announcements go on to a reader.
            findSender();
        }
        List<WriterMatch> proxies = proxies(at + 8, true);
        for (int i = 0; i < proxies.size(); i++) {
            if (proxies.get(i).isFor(Rtps.octets(in, at + 4))) {
                proxies.get(i).onData(change, receivedNs);
            }
        }
        return true;
    }

    private boolean readFragments(int flags, int at, int end) {
        int payloadAt = readChangeHead(flags, at, at + 32, end);
        long first = Integer.toUnsignedLong(Rtps.i32(in, at + 20, little)) - 1;
        int count = Rtps.u16(in, at + 24, little);
        int size = Rtps.u16(in, at + 26, little);
        int sampleBytes = Rtps.i32(in, at + 28, little);
        long length = Math.min((long) count * size, sampleBytes - first * size);
        if (payloadAt < 0 || first < 0 || size < MIN_FRAGMENT_BYTES || length <= 0 || length > end - payloadAt) {
            return false;
        }
        change.ended |= (flags & Rtps.FLAG_FRAGMENT_KEY) != 0;
        fragments.buffer = in;
        fragments.offset = payloadAt;
        fragments.length = (int) length;
        fragments.first = (int) first;
        fragments.count = (int) ((length + size - 1) / size);
        fragments.fragmentBytes = size;
        fragments.sampleBytes = sampleBytes;
        List<WriterMatch> proxies = proxies(at + 8, first == 0);
        for (int i = 0; i < proxies.size(); i++) {
            if (proxies.get(i).isFor(Rtps.octets(in, at + 4))) {
                proxies.get(i).onFragments(change, fragments, receivedNs);
            }
        }
        return true;
    }

    /** Reads the sequence number and the inline QoS. Returns where the payload starts, or -1. */
    private int readChangeHead(int flags, int at, int fixedEnd, int end) {
        int qosAt = at + 4 + Rtps.u16(in, at + 2, little);
        long sequence = Rtps.sequence(in, at + 12, little);
        if (qosAt < fixedEnd || qosAt > end || sequence < 1 || sequence > Rtps.MAX_SEQUENCE) {
            return -1;
        }
        change.reset(sequence, sourceWallNs);
        change.toAllReaders = Rtps.octets(in, at + 4) == Rtps.ANY_READER;
        if ((flags & Rtps.FLAG_INLINE_QOS) == 0) {
            return qosAt;
        }
        boolean builtin = Rtps.isBuiltin(Rtps.octets(in, at + 8));
        for (inlineQos.open(in, qosAt, end, little); inlineQos.next(); ) {
            if (inlineQos.id() == ParameterReader.STATUS) {
                change.ended = (inlineQos.octets() & ENDED_BITS) != 0;
            } else if (inlineQos.id() == ParameterReader.KEY_HASH && builtin) {
                change.key = inlineQos.guid();
            } else if (SampleIdentity.isParameter(inlineQos.id()) && isCall(at + 8)) {
                change.related = SampleIdentity.read(inlineQos);
            }
        }
        return inlineQos.malformed() ? -1 : inlineQos.position();
    }

    private boolean readHeartbeat(int flags, int at) {
        long first = Rtps.sequence(in, at + 8, little);
        long last = Rtps.sequence(in, at + 16, little);
        if (first < 0 || last < 0 || last < first - 1 || last > Rtps.MAX_SEQUENCE) {
            return false;
        }
        int count = Rtps.i32(in, at + 24, little);
        List<WriterMatch> proxies = proxies(at + 4, false);
        for (int i = 0; i < proxies.size(); i++) {
            if (proxies.get(i).isFor(Rtps.octets(in, at))) {
                proxies.get(i).onHeartbeat(first, last, count, (flags & Rtps.FLAG_FINAL) == 0, receivedNs);
            }
        }
        return true;
    }

    private boolean readGap(int at, int end) {
        long from = Rtps.sequence(in, at + 8, little);
        if (from < 1 || set.read(Rtps.sequence(in, at + 16, little), in, at + 24, end, little) < 0) {
            return false;
        }
        List<WriterMatch> proxies = proxies(at + 4, false);
        for (int i = 0; i < proxies.size(); i++) {
            if (proxies.get(i).isFor(Rtps.octets(in, at))) {
                proxies.get(i).onGap(from, set);
            }
        }
        return true;
    }

    private boolean readAckNack(int flags, int at, int end) {
        int countAt = set.read(Rtps.sequence(in, at + 8, little), in, at + 16, end - 4, little);
        ReaderMatch proxy = countAt < 0 ? null : readerProxy(at);
        boolean asks = (flags & Rtps.FLAG_FINAL) == 0;
        if (proxy != null) {
            proxy.onAckNack(set, Rtps.i32(in, countAt, little), asks);
        } else if (asks && sender != null && Rtps.octets(in, at + 4) == Rtps.LIVELINESS_WRITER) {
            // This writer keeps no history. Fast DDS asks every 70 ms until it hears from it.
            sender.discoveryOutbox().heartbeat(Rtps.octets(in, at), Rtps.LIVELINESS_WRITER, 1, 0, false);
        }
        return countAt >= 0;
    }

    private boolean readNackFrag(int at, int end) {
        int countAt = set.read(Rtps.i32(in, at + 16, little), in, at + 20, end - 4, little);
        ReaderMatch proxy = countAt < 0 ? null : readerProxy(at);
        if (proxy != null) {
            proxy.onNackFrag(Rtps.sequence(in, at + 8, little), set, Rtps.i32(in, countAt, little));
        }
        return countAt >= 0;
    }

    /** Fast DDS may put an identity on any sample, and reading one allocates. */
    private boolean isCall(int writerAt) {
        RemoteEndpoint writer = endpoint(writerAt);
        return writer != null && !writer.data.isTopic();
    }

    private @Nullable RemoteEndpoint endpoint(int entityAt) {
        return sender == null
                ? null
                : sender.endpoints.get(probe.probe(senderHead, senderTail, Rtps.octets(in, entityAt)));
    }

    /** The matches of the submessage's writer. If that is not announced yet, the submessage is kept for later. */
    private List<WriterMatch> proxies(int writerAt, boolean isSample) {
        RemoteEndpoint writer = endpoint(writerAt);
        if (writer != null && !writer.writerProxies.isEmpty()) {
            return writer.writerProxies;
        }
        int entity = Rtps.octets(in, writerAt);
        if (Rtps.isBuiltin(entity)) {
            return List.of();
        }
        UnintroducedClients unintroduced = sender == null
                ? discovery.awaitingIntroduction(probe.probe(senderHead, senderTail, Rtps.PARTICIPANT))
                : null;
        if (writer == null && sender != null) {
            shared.drops.unknownWriter.add(sender.early.add(copySubmessage(entity, isSample)));
        } else if (unintroduced != null) {
            Guid participant = new Guid(senderHead, senderTail, Rtps.PARTICIPANT);
            shared.drops.unknownWriter.add(unintroduced.add(participant, source, copySubmessage(entity, isSample)));
        } else if (isSample) {
            shared.drops.unknownWriter.increment();
        }
        return List.of();
    }

    /** The submessage in hand as a message of its own, with its sender and its time. */
    private EarlyMessages.Message copySubmessage(int writer, boolean isSample) {
        int length = submessageEnd - submessageAt;
        ByteBuffer out = ByteBuffer.allocate(Rtps.HEADER_BYTES + Submessages.INFO_TS_BYTES + length)
                .order(ByteOrder.LITTLE_ENDIAN);
        Submessages.header(out, new Guid(senderHead, senderTail, Rtps.PARTICIPANT));
        Submessages.timestamp(out, sourceWallNs);
        out.put(in.slice(submessageAt, length)).flip();
        return new EarlyMessages.Message(writer, isSample, out, receivedNs);
    }

    /** From a reader's id and a writer's. */
    private @Nullable ReaderMatch readerProxy(int at) {
        RemoteEndpoint reader = endpoint(at);
        if (reader == null) {
            return null;
        }
        reader.answeredNs = receivedNs;
        reader.participant.greetingsLeft = 0;
        return reader.proxyAt(Rtps.octets(in, at + 4));
    }
}
