package org.skybridge.xrce;

/**
 * The protocol's numbers. An <em>object</em> is a 12-bit id and a 4-bit kind. A <em>request</em> is a 16-bit request
 * id above an object, held in one int, and is big endian on the wire.
 */
final class Xrce {
    // Sessions. From NO_SESSION up, the header carries no key.
    static final int NO_SESSION_KEYED = 0x00;
    static final int NO_SESSION = 0x80;

    // Streams. From RELIABLE up, they are reliable.
    static final int NO_STREAM = 0x00;
    static final int BEST_EFFORT = 0x01;
    static final int RELIABLE = 0x80;

    // Submessages.
    static final int CREATE_CLIENT = 0;
    static final int CREATE = 1;
    static final int GET_INFO = 2;
    static final int DELETE = 3;
    static final int STATUS_AGENT = 4;
    static final int STATUS = 5;
    static final int INFO = 6;
    static final int WRITE_DATA = 7;
    static final int READ_DATA = 8;
    static final int DATA = 9;
    static final int ACKNACK = 10;
    static final int HEARTBEAT = 11;
    static final int RESET = 12;
    static final int FRAGMENT = 13;
    static final int TIMESTAMP = 14;
    static final int TIMESTAMP_REPLY = 15;

    // Their flags.
    static final int LITTLE_ENDIAN = 0x01;
    static final int REUSE = 0x02;
    static final int REPLACE = 0x04;
    static final int LAST_FRAGMENT = 0x02;
    static final int DATA_FORMAT = 0x0E;

    // Kinds of object.
    static final int PARTICIPANT = 1;
    static final int TOPIC = 2;
    static final int PUBLISHER = 3;
    static final int SUBSCRIBER = 4;
    static final int WRITER = 5;
    static final int READER = 6;
    static final int REQUESTER = 7;
    static final int REPLIER = 8;
    static final int AGENT = 0x0D;

    static final int MAX_ID = 0xFFF;
    static final int AGENT_OBJECT = 0xFFFD;
    static final int CLIENT_OBJECT = 0xFFFE;

    /** Names no object: it stands in for a sample that expired after its message was numbered. */
    static final int NO_REQUEST = 0;

    // Statuses.
    static final int OK = 0x00;
    static final int OK_MATCHED = 0x01;
    static final int DDS_ERROR = 0x80;
    static final int MISMATCH = 0x81;
    static final int ALREADY_EXISTS = 0x82;
    static final int DENIED = 0x83;
    static final int UNKNOWN_REFERENCE = 0x84;
    static final int INVALID_DATA = 0x85;
    static final int INCOMPATIBLE = 0x86;
    static final int RESOURCES = 0x87;

    static final int SUBHEADER_BYTES = 4;
    static final int REQUEST_BYTES = 4;

    static final long MILLISECOND_NS = 1_000_000;
    static final long SECOND_NS = 1_000_000_000;
    static final long NEVER = Long.MAX_VALUE;

    private Xrce() {}

    static int object(int id, int kind) {
        return (id << 4) | kind;
    }

    static int objectOf(int request) {
        return request & 0xFFFF;
    }

    static int idOf(int objectOrRequest) {
        return (objectOrRequest >> 4) & MAX_ID;
    }

    static int kindOf(int objectOrRequest) {
        return objectOrRequest & 0xF;
    }

    static boolean isReliable(int stream) {
        return stream >= RELIABLE;
    }

    /** How far one 16-bit sequence number lies ahead of another; negative if behind. */
    static int ahead(int sequence, int other) {
        return (short) (sequence - other);
    }

    static int padded(int bytes) {
        return (bytes + 3) & ~3;
    }
}
