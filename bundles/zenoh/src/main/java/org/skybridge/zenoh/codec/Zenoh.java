package org.skybridge.zenoh.codec;

/** The numbers of Zenoh 1.x. A header byte holds an id in its low five bits, and three flags. */
public final class Zenoh {
    public static final int VERSION = 9;
    public static final int ID = 0x1f;
    /** In a header or an extension: an extension follows. */
    public static final int EXTENDED = 0x80;

    // Transport messages
    public static final int TRANSPORT_OAM = 0x00;
    public static final int INIT = 0x01;
    public static final int OPEN = 0x02;
    public static final int CLOSE = 0x03;
    public static final int KEEP_ALIVE = 0x04;
    public static final int FRAME = 0x05;
    public static final int FRAGMENT = 0x06;
    public static final int ACK = 0x20;
    public static final int WHOLE_SESSION = 0x20;
    public static final int RELIABLE = 0x20;
    public static final int MORE_FRAGMENTS = 0x40;

    // Network messages
    public static final int INTEREST = 0x19;
    public static final int RESPONSE_FINAL = 0x1a;
    public static final int RESPONSE = 0x1b;
    public static final int REQUEST = 0x1c;
    public static final int PUSH = 0x1d;
    public static final int DECLARE = 0x1e;
    public static final int NETWORK_OAM = 0x1f;
    public static final int SUFFIX = 0x20;
    public static final int SENDERS_SCOPE = 0x40;
    public static final int ANSWERS_INTEREST = 0x20;
    public static final int CURRENT = 0x20;
    public static final int FUTURE = 0x40;

    // Declarations. Each is undone by the next id.
    public static final int DECLARE_KEY = 0x00;
    public static final int UNDECLARE_KEY = 0x01;
    public static final int DECLARE_SUBSCRIBER = 0x02;
    public static final int DECLARE_QUERYABLE = 0x04;
    public static final int DECLARE_TOKEN = 0x06;
    public static final int DECLARE_FINAL = 0x1a;

    // An interest's options, which also hold SUFFIX and SENDERS_SCOPE
    public static final int OF_KEYS = 0x01;
    public static final int OF_SUBSCRIBERS = 0x02;
    public static final int OF_QUERYABLES = 0x04;
    public static final int OF_TOKENS = 0x08;
    public static final int RESTRICTED = 0x10;
    public static final int AGGREGATE = 0x80;

    // Payload messages
    public static final int PUT = 0x01;
    public static final int DELETE = 0x02;
    public static final int QUERY = 0x03;
    public static final int REPLY = 0x04;
    public static final int ERROR = 0x05;
    public static final int TIMESTAMPED = 0x20;
    public static final int ENCODED = 0x40;
    public static final int CONSOLIDATED = 0x20;
    public static final int PARAMETERS = 0x40;

    // Extensions, named by the low seven bits of their header
    public static final int EXT_FIRST_FRAGMENT = 0x02;
    public static final int EXT_DROP_FRAGMENTS = 0x03;
    public static final int EXT_QOS = 0x21;
    public static final int EXT_QUERYABLE_INFO = 0x21;
    public static final int EXT_BUDGET = 0x25;
    public static final int EXT_TIMEOUT = 0x26;
    public static final int EXT_PRIORITY = 0x31;
    public static final int EXT_NODE_ID = 0x33;
    public static final int EXT_TARGET = 0x34;
    public static final int EXT_ATTACHMENT = 0x43;
    public static final int EXT_QUERY_VALUE = 0x43;
    public static final int EXT_QUERY_ATTACHMENT = 0x45;
    public static final int EXT_UNDECLARED_KEY = 0x5f;

    public static final int EXT_RESPONDER = 0x43;

    /** Between gateways only: when a message was written, in milliseconds of its sender's monotonic clock. */
    public static final int EXT_STAMP = 0x2e;

    // The QoS extension holds a priority, of which 0 goes first, and flags.
    public static final long NO_QOS = -1;
    public static final int PRIORITIES = 8;
    public static final int CONTROL_PRIORITY = 0;
    public static final int DATA_PRIORITY = 5;

    /** A congested router waits for room, and does not drop the message. */
    public static final int BLOCK = 0x08;

    /** "Real time". */
    public static final int PING_QOS = 1 | BLOCK;

    /** "Interactive high". A command does not block, since a router would then hold up those for other vehicles. */
    public static final int COMMAND_QOS = 2;

    // A request's target
    public static final int BEST_MATCHING = 0;
    public static final int ALL = 1;
    public static final int ALL_COMPLETE = 2;

    public static final long DEFAULT_TIMEOUT_MS = 10_000;

    // Reasons for a Close
    public static final int GENERIC = 0;
    public static final int UNSUPPORTED = 1;
    public static final int INVALID = 2;
    public static final int MAX_SESSIONS = 3;
    public static final int EXPIRED = 5;
    public static final int UNRESPONSIVE = 6;

    private Zenoh() {}

    public static boolean has(int flags, int flag) {
        return (flags & flag) != 0;
    }

    public static int priorityOf(long qos) {
        return qos == NO_QOS ? DATA_PRIORITY : (int) qos & (PRIORITIES - 1);
    }

    /** A time of the loop's clock as gateways tell it each other. It is never 0, which stands for no stamp. */
    public static long stampMs(long monotonicNs) {
        return Math.max(1, monotonicNs / 1_000_000);
    }

    public static boolean blocks(long qos) {
        return qos != NO_QOS && (qos & BLOCK) != 0;
    }

    public static String closeReason(int reason) {
        return switch (reason) {
            case GENERIC -> "no reason given";
            case UNSUPPORTED -> "unsupported";
            case INVALID -> "invalid message";
            case MAX_SESSIONS -> "too many sessions";
            case EXPIRED -> "lease expired";
            case UNRESPONSIVE -> "unresponsive";
            default -> "reason " + reason;
        };
    }
}
