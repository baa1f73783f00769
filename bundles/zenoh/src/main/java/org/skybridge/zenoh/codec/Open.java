package org.skybridge.zenoh.codec;

import org.jspecify.annotations.Nullable;

/**
 * An Open message.
 *
 * <pre>
 * header | lease | first sequence number | [cookie] | extensions
 * </pre>
 */
public record Open(long leaseMs, long firstSequence) {
    private static final int IN_SECONDS = 0x40;
    private static final long LONGEST_LEASE_MS = 3_600_000;

    /** Reads what follows the header. */
    public static Open read(int header, WireReader in) throws MalformedException {
        long lease = in.varint();
        long bounded = lease < 0 ? LONGEST_LEASE_MS : Math.min(lease, LONGEST_LEASE_MS);
        long firstSequence = in.varint(32);
        if (!Zenoh.has(header, Zenoh.ACK)) {
            in.skipSized();
        }
        in.skipExtensions(header);
        return new Open(
                Math.min(Zenoh.has(header, IN_SECONDS) ? bounded * 1000 : bounded, LONGEST_LEASE_MS), firstSequence);
    }

    /** Without a cookie it is an acknowledgement. */
    public WireWriter write(WireWriter out, byte @Nullable [] cookie) {
        boolean seconds = leaseMs % 1000 == 0;
        out.u8(Zenoh.OPEN | (cookie == null ? Zenoh.ACK : 0) | (seconds ? IN_SECONDS : 0));
        out.varint(seconds ? leaseMs / 1000 : leaseMs).varint(firstSequence);
        return cookie == null ? out : out.sized(cookie);
    }
}
