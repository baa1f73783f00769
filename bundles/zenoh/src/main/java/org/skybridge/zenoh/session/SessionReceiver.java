package org.skybridge.zenoh.session;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.topic.Sample;
import org.skybridge.internal.support.Slab;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.MalformedException;
import org.skybridge.zenoh.codec.WireReader;
import org.skybridge.zenoh.codec.Zenoh;

/** The receiving side of one session's channels: sequence numbers, and messages that come in fragments. */
final class SessionReceiver {
    /** The largest sample, with room for its key and attachment. */
    static final int MAX_MESSAGE_BYTES = Sample.MAX_BYTES + (64 << 10);

    /** How many frames a swap may have lost. */
    private static final int CONTINUATION_WINDOW = 64;

    private final ZenohDrops drops;
    private final int mask;
    private final boolean marksFragments;
    private final boolean invertsFragmentFlag;
    private final WireReader whole = new WireReader();
    private final boolean hasChannels;

    /** A best-effort and a reliable one, for each priority if the session has agreed on that. */
    private final Channel[] channels;

    private static final class Channel {
        final Slab fragments;
        int next;
        int assembled;
        /** The rest of a message is passed over once a piece of it is missing. */
        boolean discarding;

        boolean usedSinceTrim;

        Channel(Buffers buffers, int first) {
            fragments = new Slab(buffers);
            next = first;
        }
    }

    SessionReceiver(ZenohContext context, Buffers memory, Init agreed, long firstSequence, boolean isPico) {
        this.drops = context.drops();
        this.mask = agreed.sequenceMask();
        this.marksFragments = agreed.marksFragments();
        this.invertsFragmentFlag = isPico;
        this.hasChannels = agreed.offersQos();
        this.channels = new Channel[hasChannels ? 2 * Zenoh.PRIORITIES : 2];
        Arrays.setAll(channels, unused -> new Channel(memory, (int) firstSequence & mask));
    }

    private Channel channel(long priority, boolean reliable) {
        return channels[(hasChannels ? 2 * Zenoh.priorityOf(priority) : 0) + (reliable ? 1 : 0)];
    }

    /** Reads a Frame's head, and counts any gap. Returns false for a datagram that was overtaken or came twice. */
    boolean onFrame(int header, WireReader in, boolean mayRepeat) throws MalformedException {
        int sequence = sequence(in);
        long priority = in.extensionOr(header, Zenoh.EXT_PRIORITY, Zenoh.DATA_PRIORITY);
        Channel channel = channel(priority, Zenoh.has(header, Zenoh.RELIABLE));
        if (!advance(channel, sequence, mayRepeat)) {
            return false;
        }
        discard(channel);
        channel.discarding = false;
        return true;
    }

    /** Takes the rest of the batch, and hands the message on if this fragment completes it. */
    void onFragment(int header, WireReader in, boolean mayRepeat, MessageHandler handler, long receivedNs)
            throws MalformedException {
        int sequence = sequence(in);
        boolean first = false;
        boolean abandoned = false;
        long priority = Zenoh.DATA_PRIORITY;
        for (boolean more = Zenoh.has(header, Zenoh.EXTENDED); more; ) {
            more = in.nextExtension();
            switch (in.extension()) {
                case Zenoh.EXT_FIRST_FRAGMENT -> first = true;
                case Zenoh.EXT_DROP_FRAGMENTS -> abandoned = true;
                case Zenoh.EXT_PRIORITY -> priority = in.extensionValue();
                default -> in.ignoreExtension();
            }
        }
        int at = in.at();
        int length = in.remaining();
        in.skip(length);
        boolean isReliable = fragmentIsReliable(header, sequence);
        Channel channel = channel(priority, isReliable);
        boolean gap = sequence != channel.next;
        if (!advance(channel, sequence, mayRepeat)) {
            return;
        }
        if (first || gap || abandoned) {
            discard(channel);
            channel.discarding = !first || abandoned;
        } else if (marksFragments && channel.assembled == 0 && !channel.discarding) {
            drops.brokenFragments.increment();
            channel.discarding = true;
        }
        if (!channel.discarding) {
            append(channel, in.buffer(), at, length);
        }
        if (!Zenoh.has(header, Zenoh.MORE_FRAGMENTS)) {
            whole.wrap(channel.fragments.buffer(), 0, channel.assembled);
            channel.assembled = 0;
            channel.discarding = false;
            handler.onMessages(whole, isReliable, receivedNs);
            if (whole.remaining() > 0) {
                throw MalformedException.unknown("network message", whole.peek() & Zenoh.ID);
            }
        }
    }

    /** Finds a fragment's channel. zenoh-pico inverts the flag on fragments, so there the sequence number decides. */
    private boolean fragmentIsReliable(int header, int sequence) {
        boolean flagged = Zenoh.has(header, Zenoh.RELIABLE);
        if (!invertsFragmentFlag) {
            return flagged;
        }
        int aheadOfReliable = (sequence - channels[1].next) & mask;
        int aheadOfBestEffort = (sequence - channels[0].next) & mask;
        return aheadOfReliable == aheadOfBestEffort ? !flagged : aheadOfReliable < aheadOfBestEffort;
    }

    private void append(Channel channel, ByteBuffer source, int at, int length) {
        int total = channel.assembled + length;
        if (total > MAX_MESSAGE_BYTES || !channel.fragments.reserve(total, channel.assembled)) {
            (total > MAX_MESSAGE_BYTES ? drops.oversize : drops.noMemory).increment();
            channel.assembled = 0;
            channel.discarding = true;
            channel.fragments.release();
            return;
        }
        channel.fragments.buffer().put(channel.assembled, source, at, length);
        channel.assembled = total;
        channel.usedSinceTrim = true;
    }

    private void discard(Channel channel) {
        if (channel.assembled > 0) {
            drops.brokenFragments.increment();
            channel.assembled = 0;
        }
    }

    private int sequence(WireReader in) throws MalformedException {
        return (int) in.varint(Integer.bitCount(mask));
    }

    private boolean advance(Channel channel, int sequence, boolean mayRepeat) {
        int skipped = (sequence - channel.next) & mask;
        if (skipped < mask >> 1) {
            drops.lostFrame.add(skipped);
        } else if (mayRepeat) {
            drops.repeatedFrame.increment();
            return false;
        }
        channel.next = (sequence + 1) & mask;
        return true;
    }

    /** Whether a Frame or Fragment is numbered as the next of this session's could be. */
    boolean expects(int header, WireReader in) throws MalformedException {
        int sequence = sequence(in);
        boolean isReliable = (header & Zenoh.ID) == Zenoh.FRAGMENT
                ? fragmentIsReliable(header, sequence)
                : Zenoh.has(header, Zenoh.RELIABLE);
        long priority = in.extensionOr(header, Zenoh.EXT_PRIORITY, Zenoh.DATA_PRIORITY);
        return ((sequence - channel(priority, isReliable).next) & mask) < Math.min(CONTINUATION_WINDOW, mask >> 2);
    }

    /** Gives back the memory of a channel that has had no fragment since the last call. */
    void trim() {
        for (Channel channel : channels) {
            if (!channel.usedSinceTrim && channel.assembled == 0) {
                channel.fragments.release();
            }
            channel.usedSinceTrim = false;
        }
    }
}
