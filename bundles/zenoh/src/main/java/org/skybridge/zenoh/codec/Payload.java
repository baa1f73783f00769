package org.skybridge.zenoh.codec;

import java.nio.ByteBuffer;

/** A view of the payload message that ends a Push, a Request or a Response. Positions are in the reader's buffer. */
public final class Payload {
    /** The encoding {@code application/cdr}. */
    public static final int CDR_ENCODING = 7;

    private static final int MAX_SCHEMA_BYTES = 255;
    private static final int MAX_ZID_BYTES = 16;

    public ByteBuffer buffer = ByteBuffer.allocate(0);
    public byte[] bytes = {};
    /** The whole message, as it is passed on. */
    public int start;

    public int length;
    /** Whether it is, or replies with, a Put. The fields below are those of a Put or a Query. */
    public boolean isPut;

    /** 0 if it has none. */
    public long timestamp;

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

    public void readPush(WireReader in) throws MalformedException {
        begin(in);
        putOrDelete(in);
        length = in.at() - start;
    }

    public void readQuery(WireReader in) throws MalformedException {
        begin(in);
        int header = in.u8();
        if ((header & Zenoh.ID) != Zenoh.QUERY) {
            throw MalformedException.unknown("request body", header & Zenoh.ID);
        }
        skipConsolidation(in, header);
        parametersLength = Zenoh.has(header, Zenoh.PARAMETERS) ? in.skipSized() : 0;
        parametersAt = in.at() - parametersLength;
        valueLength = 0;
        attachmentLength = 0;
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
        length = in.at() - start;
    }

    public void readResponse(WireReader in) throws MalformedException {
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
        length = in.at() - start;
    }

    private void begin(WireReader in) {
        buffer = in.buffer();
        bytes = in.array();
        start = in.at();
        isPut = false;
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
        if (Zenoh.has(header, Zenoh.TIMESTAMPED)) {
            timestamp = in.varint();
            int idBytes = in.skipSized();
            if (idBytes == 0 || idBytes > MAX_ZID_BYTES) {
                throw new MalformedException("a timestamp's id has " + idBytes + " bytes");
            }
        }
        if (isPut) {
            value(in, header);
        } else {
            in.skipExtensions(header);
        }
    }

    private void value(WireReader in, int header) throws MalformedException {
        readEncoding(in, Zenoh.has(header, Zenoh.ENCODED) ? in.varint(32) : 0);
        attachmentLength = 0;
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
