package org.skybridge.dds.wire;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** A 12-byte participant prefix and a 4-byte entity id. Only a probe, which is never stored, is ever changed. */
public final class Guid implements Comparable<Guid> {
    private long head;
    private int tail;
    private int entity;

    /** The prefix is given as its first eight bytes and its last four. */
    public Guid(long head, int tail, int entity) {
        this.head = head;
        this.tail = tail;
        this.entity = entity;
    }

    public static Guid read(ByteBuffer in, int at) {
        return new Guid(Rtps.longOctets(in, at), Rtps.octets(in, at + 8), Rtps.octets(in, at + 12));
    }

    /** Makes this the key of a look-up that allocates nothing. */
    public Guid probe(long head, int tail, int entity) {
        this.head = head;
        this.tail = tail;
        this.entity = entity;
        return this;
    }

    public Guid with(int otherEntity) {
        return new Guid(head, tail, otherEntity);
    }

    public long head() {
        return head;
    }

    public int tail() {
        return tail;
    }

    public int entity() {
        return entity;
    }

    public boolean isReader() {
        return (entity & 0x3f) == Rtps.KEYLESS_READER;
    }

    public boolean hasPrefixOf(Guid other) {
        return head == other.head && tail == other.tail;
    }

    /** A digest that is never 0. */
    public long origin() {
        long digest = (head * 0x9e3779b97f4a7c15L + tail) * 0x9e3779b97f4a7c15L + entity;
        return digest == 0 ? 1 : digest;
    }

    void putPrefix(ByteBuffer out) {
        out.putLong(Long.reverseBytes(head));
        Rtps.putOctets(out, tail);
    }

    public void put(ByteBuffer out) {
        putPrefix(out);
        Rtps.putOctets(out, entity);
    }

    public String prefixText() {
        return HexFormat.of().toHexDigits(head) + HexFormat.of().toHexDigits(tail);
    }

    @Override
    public int compareTo(Guid other) {
        if (head != other.head) {
            return Long.compare(head, other.head);
        }
        return tail != other.tail ? Integer.compare(tail, other.tail) : Integer.compare(entity, other.entity);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Guid guid && hasPrefixOf(guid) && entity == guid.entity;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(origin() * 0x9e3779b97f4a7c15L);
    }

    @Override
    public String toString() {
        return prefixText() + "." + HexFormat.of().toHexDigits(entity);
    }
}
