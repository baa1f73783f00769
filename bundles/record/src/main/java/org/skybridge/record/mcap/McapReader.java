package org.skybridge.record.mcap;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/** Reads an MCAP file from front to back. It needs no index, so a file that was cut short is read up to the cut. */
public final class McapReader implements Closeable {
    static final int MAX_RECORD_BYTES = 64 << 20;

    /** A chunk's fields up to its records, with room for the name of any compression. */
    private static final int CHUNK_HEAD_BYTES = 128;

    private static final Set<Integer> DEFINITIONS = Set.of(Mcap.SCHEMA, Mcap.CHANNEL, Mcap.METADATA);

    /** Gets the records in the file's order. Buffers are lent until the call returns. */
    public interface Visitor {
        void schema(int id, String name);

        void channel(int id, int schemaId, String topic, String encoding, Map<String, String> details);

        default void metadata(String name, Map<String, String> values) {}

        /** The log times of a chunk or of a message. */
        default void span(long fromNs, long toNs) {}

        default void message(int channel, long sequence, long logNs, ByteBuffer bytes, int offset, int length)
                throws InterruptedException {}
    }

    /**
     * How a reading ended.
     *
     * @param complete whether the file had its end
     * @param damaged how many records or chunks were left out
     */
    public record Outcome(boolean complete, int damaged) {}

    private final InputStream in;
    private final Visitor visitor;
    private final boolean withMessages;
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private long leftBytes;
    private int damaged;

    private McapReader(Path file, Visitor visitor, boolean withMessages) throws IOException {
        this.visitor = visitor;
        this.withMessages = withMessages;
        this.leftBytes = Files.size(file);
        this.in = new BufferedInputStream(Files.newInputStream(file));
    }

    /** Steps over the content of chunks. Refused, with the reason, if the file is not one that can be read. */
    public static Outcome survey(Path file, Visitor visitor) throws IOException, InterruptedException {
        try (McapReader reader = new McapReader(file, visitor, false)) {
            return reader.records();
        }
    }

    public static Outcome read(Path file, Visitor visitor) throws IOException, InterruptedException {
        try (McapReader reader = new McapReader(file, visitor, true)) {
            return reader.records();
        }
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    private Outcome records() throws IOException, InterruptedException {
        checkMagic(leftBytes < Long.BYTES ? 0 : load(Long.BYTES).getLong());
        while (leftBytes >= Mcap.PREFIX_BYTES) {
            ByteBuffer prefix = load(Mcap.PREFIX_BYTES);
            int opcode = Byte.toUnsignedInt(prefix.get());
            long length = prefix.getLong();
            if (opcode == Mcap.FOOTER) {
                return new Outcome(true, damaged);
            }
            // After a power cut a file may end in zeros.
            if (opcode == 0 || length < 0 || length > leftBytes) {
                break;
            }
            int wanted = (int) Math.min(length, wantedBytes(opcode, length));
            ByteBuffer content = load(wanted);
            in.skipNBytes(length - wanted);
            leftBytes -= length - wanted;
            try {
                if (opcode == Mcap.CHUNK) {
                    chunk(content);
                } else {
                    record(opcode, content);
                }
            } catch (BufferUnderflowException malformed) {
                damaged++;
            }
        }
        return new Outcome(false, damaged);
    }

    private int wantedBytes(int opcode, long length) {
        boolean samples = opcode == Mcap.CHUNK || opcode == Mcap.MESSAGE;
        if (!samples && !DEFINITIONS.contains(opcode)) {
            return 0;
        }
        if (length > MAX_RECORD_BYTES) {
            throw new RefusedException(
                    "it has a record of " + length + " bytes, and at most " + MAX_RECORD_BYTES + " can be read");
        }
        return samples && !withMessages ? CHUNK_HEAD_BYTES : MAX_RECORD_BYTES;
    }

    private void chunk(ByteBuffer content) throws InterruptedException {
        long fromNs = time(content);
        long toNs = time(content);
        content.getLong();
        int crc = content.getInt();
        String compression = text(content);
        if (!compression.isEmpty()) {
            throw new RefusedException("its chunks are compressed with '" + Words.printable(compression)
                    + "'; unpack it first: mcap compress --compression none IN.mcap -o OUT.mcap");
        }
        if (!withMessages) {
            // A chunk with no message has 0 for both.
            if (toNs != 0) {
                visitor.span(fromNs, toNs);
            }
            return;
        }
        ByteBuffer records = take(content, content.getLong());
        CRC32 actual = new CRC32();
        actual.update(records.duplicate());
        if (crc != 0 && crc != (int) actual.getValue()) {
            damaged++;
            return;
        }
        int end = records.limit();
        while (records.hasRemaining()) {
            int opcode = Byte.toUnsignedInt(records.get());
            int length = checked(records, records.getLong());
            int next = records.position() + length;
            record(opcode, records.limit(next));
            records.limit(end).position(next);
        }
    }

    private void record(int opcode, ByteBuffer content) throws InterruptedException {
        switch (opcode) {
            case Mcap.SCHEMA -> visitor.schema(id(content), text(content));
            case Mcap.CHANNEL -> visitor.channel(id(content), id(content), text(content), text(content), map(content));
            case Mcap.METADATA -> visitor.metadata(text(content), map(content));
            case Mcap.MESSAGE -> {
                int channel = id(content);
                long sequence = Integer.toUnsignedLong(content.getInt());
                long logNs = time(content);
                content.getLong();
                if (withMessages) {
                    visitor.message(channel, sequence, logNs, content, content.position(), content.remaining());
                } else {
                    visitor.span(logNs, logNs);
                }
            }
            default -> {
                // Indexes, attachments and records of later versions say nothing that a replay needs.
            }
        }
    }

    private ByteBuffer load(int bytes) throws IOException {
        if (buffer.capacity() < bytes) {
            buffer = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        }
        if (in.readNBytes(buffer.array(), 0, bytes) < bytes) {
            throw new IOException("it became shorter while it was read");
        }
        leftBytes -= bytes;
        return buffer.clear().limit(bytes);
    }

    private static void checkMagic(long magic) {
        if (magic == Mcap.MAGIC) {
            return;
        }
        throw new RefusedException(
                switch (Integer.reverseBytes((int) magic)) {
                    case 0x53514C69 -> "it is an SQLite bag; convert it to MCAP with 'ros2 bag convert'";
                    case 0x28B52FFD -> "it is compressed as a whole; unpack it with 'zstd -d'";
                    case 0x23524F53 -> "it is a ROS 1 bag, whose messages are not CDR";
                    default -> "it is not an MCAP file";
                });
    }

    /** MCAP's times are unsigned. One past the year 2262 is damage, and would overflow every difference. */
    private static long time(ByteBuffer from) {
        long timeNs = from.getLong();
        if (timeNs < 0) {
            throw new BufferUnderflowException();
        }
        return timeNs;
    }

    private static int id(ByteBuffer from) {
        return Short.toUnsignedInt(from.getShort());
    }

    private static String text(ByteBuffer from) {
        return StandardCharsets.UTF_8.decode(take(from, from.getInt())).toString();
    }

    private static Map<String, String> map(ByteBuffer from) {
        ByteBuffer pairs = take(from, from.getInt());
        Map<String, String> map = new HashMap<>();
        while (pairs.hasRemaining()) {
            map.put(text(pairs), text(pairs));
        }
        return map;
    }

    private static ByteBuffer take(ByteBuffer from, long length) {
        ByteBuffer part = from.slice(from.position(), checked(from, length)).order(ByteOrder.LITTLE_ENDIAN);
        from.position(from.position() + part.limit());
        return part;
    }

    private static int checked(ByteBuffer from, long length) {
        if (length < 0 || length > from.remaining()) {
            throw new BufferUnderflowException();
        }
        return (int) length;
    }
}
