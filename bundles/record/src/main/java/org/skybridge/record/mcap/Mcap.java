package org.skybridge.record.mcap;

import java.nio.ByteBuffer;

/**
 * What the writer and the readers share of MCAP. A file is the magic, records, and the magic again; a record is an
 * opcode, a 64-bit length and its content. Everything is little-endian.
 *
 * <pre>
 * message record:   0 opcode   1 length   9 channel   11 sequence   15 log time   23 publish time   31 data
 * </pre>
 */
public final class Mcap {
    static final int HEADER = 0x01;
    public static final int FOOTER = 0x02;
    public static final int SCHEMA = 0x03;
    public static final int CHANNEL = 0x04;
    public static final int MESSAGE = 0x05;
    public static final int CHUNK = 0x06;
    static final int MESSAGE_INDEX = 0x07;
    public static final int CHUNK_INDEX = 0x08;
    public static final int STATISTICS = 0x0B;
    public static final int METADATA = 0x0C;
    public static final int METADATA_INDEX = 0x0D;
    public static final int SUMMARY_OFFSET = 0x0E;
    public static final int DATA_END = 0x0F;

    /** The bytes {@code 89 M C A P 0 CR LF}. */
    public static final long MAGIC = 0x0A0D_3050_4143_4D89L;

    public static final int PREFIX_BYTES = 9;
    public static final int CHANNEL_AT = 9;
    public static final int LOG_TIME_AT = 15;
    public static final int PUBLISH_TIME_AT = 23;
    public static final int DATA_AT = 31;

    /** The footer record and the closing magic. */
    public static final int TAIL_BYTES = PREFIX_BYTES + 20 + Long.BYTES;

    public static final int MAX_ID = 0xFFFF;

    /** The largest record, chunk or message that is read. */
    public static final int MAX_RECORD_BYTES = 64 << 20;

    public static final String CDR = "cdr";
    public static final int CDR_HEADER_BYTES = 4;

    /** Names the metadata record whose keys are the topics that were going to a device. */
    public static final String TO_DEVICE = "skybridge.to_device";

    /** Names the metadata record that counts, by reason, the samples that the file lacks. */
    public static final String MISSED = "skybridge.missed";

    /** Keys of a channel's metadata: its source, and its real name where ROS 2 would not take that. */
    public static final String LINK = "skybridge.link";

    public static final String DEVICE = "skybridge.device";
    public static final String DOMAIN = "skybridge.domain";
    public static final String INSTANCE = "skybridge.instance";
    public static final String TOPIC = "skybridge.topic";

    /** The type that wraps a payload which is not CDR, since {@code ros2 bag} refuses a file with two encodings. */
    public static final String BYTES_TYPE = "skybridge/msg/Bytes";

    private Mcap() {}

    /** The channel of the message record at this offset. */
    public static int channel(ByteBuffer records, int at) {
        return Short.toUnsignedInt(records.getShort(at + CHANNEL_AT));
    }

    /** Where the record after this one starts, in records that are known to be whole. */
    public static int next(ByteBuffer records, int at) {
        return at + PREFIX_BYTES + (int) records.getLong(at + 1);
    }
}
