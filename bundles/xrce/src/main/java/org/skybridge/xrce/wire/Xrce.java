package org.skybridge.xrce.wire;

/**
 * The protocol's numbers. An <em>object</em> is a 12-bit id and a 4-bit kind. A <em>request</em> is a 16-bit request
 * id above an object, held in one int, and is big endian on the wire.
 */
public final class Xrce {
    // Sessions. From NO_SESSION up, the header carries no key.
    static final int NO_SESSION_KEYED = 0x00;
    public static final int NO_SESSION = 0x80;

    // Streams. From RELIABLE up, they are reliable.
    public static final int NO_STREAM = 0x00;
    public static final int BEST_EFFORT = 0x01;
    public static final int RELIABLE = 0x80;

    // Submessages.
    public static final int CREATE_CLIENT = 0;
    public static final int CREATE = 1;
    public static final int GET_INFO = 2;
    public static final int DELETE = 3;
    public static final int STATUS_AGENT = 4;
    public static final int STATUS = 5;
    public static final int INFO = 6;
    public static final int WRITE_DATA = 7;
    public static final int READ_DATA = 8;
    public static final int DATA = 9;
    public static final int ACKNACK = 10;
    public static final int HEARTBEAT = 11;
    public static final int RESET = 12;
    public static final int FRAGMENT = 13;
    public static final int TIMESTAMP = 14;
    public static final int TIMESTAMP_REPLY = 15;

    // Their flags.
    static final int LITTLE_ENDIAN = 0x01;
    public static final int REUSE = 0x02;
    public static final int REPLACE = 0x04;
    public static final int LAST_FRAGMENT = 0x02;
    public static final int DATA_FORMAT = 0x0E;

    // Kinds of object.
    public static final int PARTICIPANT = 1;
    public static final int TOPIC = 2;
    public static final int PUBLISHER = 3;
    public static final int SUBSCRIBER = 4;
    public static final int WRITER = 5;
    public static final int READER = 6;
    public static final int REQUESTER = 7;
    public static final int REPLIER = 8;
    static final int AGENT = 0x0D;

    public static final int MAX_ID = 0xFFF;
    public static final int AGENT_OBJECT = 0xFFFD;
    public static final int CLIENT_OBJECT = 0xFFFE;

    /** Names no object: it stands in for a sample that expired after its message was numbered. */
    public static final int NO_REQUEST = 0;

    // Statuses.
    public static final int OK = 0x00;
    public static final int OK_MATCHED = 0x01;
    public static final int DDS_ERROR = 0x80;
    public static final int MISMATCH = 0x81;
    public static final int ALREADY_EXISTS = 0x82;
    public static final int DENIED = 0x83;
    public static final int UNKNOWN_REFERENCE = 0x84;
    public static final int INVALID_DATA = 0x85;
    public static final int INCOMPATIBLE = 0x86;
    public static final int RESOURCES = 0x87;

    public static final int SUBHEADER_BYTES = 4;
    public static final int REQUEST_BYTES = 4;

    public static final long MILLISECOND_NS = 1_000_000;
    public static final long SECOND_NS = 1_000_000_000;
    public static final long NEVER = Long.MAX_VALUE;

    private Xrce() {}

    public static int object(int id, int kind) {
        return (id << 4) | kind;
    }

    public static int objectOf(int request) {
        return request & 0xFFFF;
    }

    public static int idOf(int objectOrRequest) {
        return (objectOrRequest >> 4) & MAX_ID;
    }

    public static int kindOf(int objectOrRequest) {
        return objectOrRequest & 0xF;
    }

    public static boolean isReliable(int stream) {
        return stream >= RELIABLE;
    }

    /** How far one 16-bit sequence number lies ahead of another; negative if behind. */
    public static int ahead(int sequence, int other) {
        return (short) (sequence - other);
    }

    public static int padded(int bytes) {
        return (bytes + 3) & ~3;
    }
}
