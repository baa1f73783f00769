package org.skybridge.record.mcap;

/**
 * What the writer and the reader share of MCAP. A file is the magic, records, and the magic again; a record is an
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
    static final int CHUNK_INDEX = 0x08;
    static final int STATISTICS = 0x0B;
    public static final int METADATA = 0x0C;
    static final int METADATA_INDEX = 0x0D;
    static final int SUMMARY_OFFSET = 0x0E;
    static final int DATA_END = 0x0F;

    /** The bytes {@code 89 M C A P 0 CR LF}. */
    public static final long MAGIC = 0x0A0D_3050_4143_4D89L;

    static final int PREFIX_BYTES = 9;
    static final int LOG_TIME_AT = 15;
    static final int DATA_AT = 31;
    public static final int MAX_ID = 0xFFFF;

    public static final String CDR = "cdr";
    public static final int CDR_HEADER_BYTES = 4;

    /** Names the metadata record whose keys are the topics that were going to a device. */
    public static final String TO_DEVICE = "skybridge.to_device";

    private Mcap() {}
}
