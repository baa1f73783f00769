package org.skybridge.zenoh.codec;

import java.nio.ByteBuffer;

/** A view of the payload message that ends a Push, a Request or a Response. Positions are in the reader's buffer. */
public final class Payload {
    /** The encoding {@code application/cdr}. */
    public static final int CDR_ENCODING = 7;

    private static final int MAX_SCHEMA_BYTES = 255;
    private static final int MAX_RESPONDER_BYTES = 32;

    public ByteBuffer buffer = ByteBuffer.allocate(0);
    public byte[] bytes = {};
    /** The whole message, as it is passed on. */
    public int start;

    public int length;
    /** Whether it is, or replies with, a Put. The fields below are those of a Put or a Query. */
    public boolean isPut;

    /** 0 if it has none. */
    public long timestamp;

    /** The {@link #digest} of the id of the timestamp's clock, or 0. */
    public long clock;

    /** The {@link Zenoh#EXT_STAMP} of the message around it, or 0. */
    public long stampMs;

    /** When it reached this host. The routing sets it. */
    public long receivedNs;

    /** When it would have arrived with the least delay, on the loop's clock. The routing sets it. */
    public long writtenNs;

    /** The QoS extension of the message around it. */
    public long qos;

    /** The extensions of a Request. */
    public long target;

    public long budget;
    public long timeoutMs;

    public int responderAt;
    public int responderLength;
    public int encoding;
    public int schemaAt;
    public int schemaLength;
    public int attachmentAt;
    public int attachmentLength;
    public int parametersAt;
    public int parametersLength;
    public int valueAt;
    public int valueLength;

    /** Reads within an extension. */
    private final WireReader inner = new WireReader();

    /** Reads the extensions of the Push, Request or Response that the payload ends. */
    public Payload readExtensions(WireReader in, int header) throws MalformedException {
        qos = Zenoh.NO_QOS;
        stampMs = 0;
        target = Zenoh.BEST_MATCHING;
        budget = 0;
        timeoutMs = Zenoh.DEFAULT_TIMEOUT_MS;
        responderLength = 0;
        for (boolean more = Zenoh.has(header, Zenoh.EXTENDED); more; ) {
            more = in.nextExtension();
            switch (in.extension()) {
                case Zenoh.EXT_QOS -> qos = in.extensionValue();
                case Zenoh.EXT_STAMP -> stampMs = in.extensionValue();
                case Zenoh.EXT_TARGET -> target = in.extensionValue();
                case Zenoh.EXT_BUDGET -> budget = in.extensionValue();
                case Zenoh.EXT_TIMEOUT -> timeoutMs = in.extensionValue();
                case Zenoh.EXT_RESPONDER -> {
                    responderLength = in.extensionValue() <= MAX_RESPONDER_BYTES ? (int) in.extensionValue() : 0;
                    responderAt = in.at() - responderLength;
                }
                case Zenoh.EXT_NODE_ID -> {}

                default -> in.ignoreExtension();
            }
        }
        return this;
    }

    /** Reads a copy of a Put that was read before. */
    public static Payload ofCopy(ByteBuffer put, long receivedNs, long writtenNs) {
        Payload copy = new Payload();
        copy.receivedNs = receivedNs;
        copy.writtenNs = writtenNs;
        try {
            return copy.readPush(new WireReader().wrap(put, 0, put.capacity()));
        } catch (MalformedException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** A digest of a little-endian id. Its leading zeros do not count, since not all leave them out. */
    public static long digest(byte[] id, int at, int length) {
        long digest = 0;
        for (int i = at + length - 1; i >= at; i--) {
            digest = 257 * digest + (id[i] & 0xff);
        }
        return digest;
    }

    public Payload readPush(WireReader in) throws MalformedException {
        begin(in);
        putOrDelete(in);
        return end(in);
    }

    public Payload readQuery(WireReader in) throws MalformedException {
        if (target < Zenoh.BEST_MATCHING || target > Zenoh.ALL_COMPLETE) {
            throw MalformedException.unknown("query target", (int) target);
        }
        begin(in);
        int header = in.u8();
        if ((header & Zenoh.ID) != Zenoh.QUERY) {
            throw MalformedException.unknown("request body", header & Zenoh.ID);
        }
        skipConsolidation(in, header);
        parametersLength = Zenoh.has(header, Zenoh.PARAMETERS) ? in.skipSized() : 0;
        parametersAt = in.at() - parametersLength;
        valueLength = 0;
        for (boolean more = Zenoh.has(header, Zenoh.EXTENDED); more; ) {
            more = in.nextExtension();
            if (in.extension() == Zenoh.EXT_QUERY_VALUE) {
                inner.wrap(buffer, in.at() - (int) in.extensionValue(), in.at());
                readEncoding(inner, inner.varint(32));
                valueAt = inner.at();
                valueLength = inner.remaining();
            } else {
                attachmentOrIgnored(in, Zenoh.EXT_QUERY_ATTACHMENT);
            }
        }
        return end(in);
    }

    public Payload readResponse(WireReader in) throws MalformedException {
        begin(in);
        int header = in.u8();
        switch (header & Zenoh.ID) {
            case Zenoh.REPLY -> {
                skipConsolidation(in, header);
                in.skipExtensions(header);
                putOrDelete(in);
            }
            case Zenoh.ERROR -> value(in, header);
            default -> throw MalformedException.unknown("response body", header & Zenoh.ID);
        }
        return end(in);
    }

    private void begin(WireReader in) {
        buffer = in.buffer();
        bytes = in.array();
        start = in.at();
        isPut = false;
        attachmentLength = 0;
        schemaLength = 0;
    }

    private Payload end(WireReader in) {
        length = in.at() - start;
        return this;
    }

    private static void skipConsolidation(WireReader in, int header) throws MalformedException {
        if (Zenoh.has(header, Zenoh.CONSOLIDATED)) {
            in.varint();
        }
    }

    private void putOrDelete(WireReader in) throws MalformedException {
        int header = in.u8();
        isPut = (header & Zenoh.ID) == Zenoh.PUT;
        if (!isPut && (header & Zenoh.ID) != Zenoh.DELETE) {
            throw MalformedException.unknown("sample kind", header & Zenoh.ID);
        }
        timestamp = 0;
        clock = 0;
        if (Zenoh.has(header, Zenoh.TIMESTAMPED)) {
            timestamp = in.varint();
            int idBytes = in.skipSized();
            if (idBytes == 0 || idBytes > Zid.MAX_BYTES) {
                throw new MalformedException("a timestamp's id has " + idBytes + " bytes");
            }
            clock = digest(bytes, in.at() - idBytes, idBytes);
        }
        if (isPut) {
            value(in, header);
        } else {
            in.skipExtensions(header);
        }
    }

    private void value(WireReader in, int header) throws MalformedException {
        readEncoding(in, Zenoh.has(header, Zenoh.ENCODED) ? in.varint(32) : 0);
        for (boolean more = Zenoh.has(header, Zenoh.EXTENDED); more; ) {
            more = in.nextExtension();
            attachmentOrIgnored(in, Zenoh.EXT_ATTACHMENT);
        }
        valueLength = in.skipSized();
        valueAt = in.at() - valueLength;
    }

    private void readEncoding(WireReader in, long encoded) throws MalformedException {
        encoding = (int) (encoded >> 1);
        schemaLength = (encoded & 1) != 0 ? in.skipSized() : 0;
        if (schemaLength > MAX_SCHEMA_BYTES) {
            throw new MalformedException("an encoding's schema has " + schemaLength + " bytes");
        }
        schemaAt = in.at() - schemaLength;
    }

    private void attachmentOrIgnored(WireReader in, int attachment) throws MalformedException {
        if (in.extension() == attachment) {
            attachmentLength = (int) in.extensionValue();
            attachmentAt = in.at() - attachmentLength;
        } else {
            in.ignoreExtension();
        }
    }
}
