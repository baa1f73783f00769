package org.skybridge.link.store;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.link.Store;
import org.skybridge.api.wire.Medium;
import org.skybridge.link.peer.PeerPlace;

/**
 * One session's file; docs/formats.md has the format. The loop stores to its head, which is mapped, and another
 * thread writes the record behind it. They belong together while they have the same revision.
 *
 * <pre>
 * head:   "SKYS" | format u32 | revision u64 | numbers: {value u32, check u32} each
 * record: length u32 | CRC-32 u32 | revision u64 | boot, protocol, port, far end, medium | the engine's bytes
 * </pre>
 */
final class SessionFile {
    /** The engine's numbers, and behind them the link's own. */
    static final int NUMBERS = Store.NUMBERS + 1;

    /** The revision of a file that holds no session. */
    static final long VACANT = 0;

    private static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
    private static final int MAGIC = 0x534B5953;
    private static final int FORMAT = 1;
    private static final int REVISION_AT = 8;
    private static final int NUMBERS_AT = 16;
    private static final int HEAD_BYTES = NUMBERS_AT + NUMBERS * Long.BYTES;
    private static final int MAX_BYTES = 64 << 20;

    /** What lies behind the head. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Contents(long revision, String boot, String protocol, PeerPlace place, byte[] record) {}

    private SessionFile() {}

    /** Makes a vacant file, and maps it. */
    static ByteBuffer create(Path file) throws IOException {
        return create(
                file,
                ByteBuffer.allocate(HEAD_BYTES).putInt(MAGIC).putInt(FORMAT).array());
    }

    /** Writes every byte before mapping it, so that a full disk shows here and not in a store to the mapping. */
    static ByteBuffer create(Path file, byte[] bytes) throws IOException {
        Files.createDirectories(Objects.requireNonNull(file.getParent()));
        return map(Files.write(file, bytes));
    }

    /** Maps as much as a head or a session's retained samples can take. */
    static ByteBuffer map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, Math.min(channel.size(), RetainedSamples.MAX_BYTES));
        }
    }

    /** See {@link #put}. */
    static boolean putRevision(ByteBuffer head, long revision) {
        return put(head, REVISION_AT, revision);
    }

    /** See {@link #put}. */
    static boolean putNumber(ByteBuffer head, int index, int number) {
        return put(head, NUMBERS_AT + index * Long.BYTES, withCheck(number));
    }

    /**
     * One aligned store, which a kill cannot cut in two. False if the file has gone bad, as when its disk turns
     * read-only. The JVM then skips the store, and throws at its next call into the runtime, wherever that may be. So
     * the store is read back, and that call is made here.
     */
    static boolean put(ByteBuffer head, int at, long value) {
        try {
            LONGS.setOpaque(head, at, value);
            if ((long) LONGS.getOpaque(head, at) == value) {
                return true;
            }
            var unused = new byte[1][1][1];
            return false;
        } catch (InternalError fault) {
            return false;
        }
    }

    private static long withCheck(int number) {
        return (long) number << Integer.SIZE | Integer.toUnsignedLong(number * 0x9E3779B1);
    }

    static void write(Path file, Contents contents) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeLong(contents.revision());
        PeerPlace place = contents.place();
        for (String text : List.of(
                contents.boot(),
                contents.protocol(),
                place.near().isEmpty() ? place.port() : place.port() + "\0" + place.near(),
                place.far(),
                place.medium().name())) {
            out.writeUTF(text);
        }
        out.write(contents.record());
        byte[] body = bytes.toByteArray();
        ByteBuffer whole = ByteBuffer.allocate(2 * Integer.BYTES + body.length)
                .putInt(body.length)
                .putInt(crc(body))
                .put(body)
                .flip();
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            while (whole.hasRemaining()) {
                channel.write(whole, HEAD_BYTES + whole.position());
            }
        }
    }

    /** Fills in the numbers. Null if the file is vacant; throws, with the reason, if it cannot be trusted. */
    static @Nullable Contents read(Path file, int[] numbers) throws IOException {
        require(Files.isRegularFile(file) && Files.size(file) <= MAX_BYTES);
        ByteBuffer in = ByteBuffer.wrap(Files.readAllBytes(file));
        require(in.remaining() >= NUMBERS_AT && in.getInt() == MAGIC);
        int format = in.getInt();
        if (format != FORMAT) {
            throw new IOException("it has format " + format + ", and this gateway reads format " + FORMAT);
        }
        long revision = in.getLong();
        if (revision == VACANT) {
            return null;
        }
        require(in.limit() >= HEAD_BYTES + 2 * Integer.BYTES);
        for (int i = 0; i < NUMBERS; i++) {
            long checked = in.getLong();
            numbers[i] = (int) (checked >> Integer.SIZE);
            require(checked == withCheck(numbers[i]));
        }
        int length = in.getInt();
        int crc = in.getInt();
        require(length > 0 && length <= in.remaining());
        byte[] body = new byte[length];
        in.get(body);
        require(crc == crc(body));
        return parse(new DataInputStream(new ByteArrayInputStream(body)), revision);
    }

    private static Contents parse(DataInputStream in, long revision) throws IOException {
        if (in.readLong() != revision) {
            throw new IOException("its last change was not saved");
        }
        String boot = in.readUTF();
        String protocol = in.readUTF();
        try {
            String[] own = in.readUTF().split("\0", 2);
            PeerPlace place =
                    new PeerPlace(own[0], own.length == 2 ? own[1] : "", in.readUTF(), Medium.valueOf(in.readUTF()));
            return new Contents(revision, boot, protocol, place, in.readAllBytes());
        } catch (IllegalArgumentException e) {
            throw new IOException("its medium is unknown", e);
        }
    }

    private static void require(boolean sound) throws IOException {
        if (!sound) {
            throw new IOException("it is damaged");
        }
    }

    private static int crc(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes);
        return (int) crc.getValue();
    }
}
