package org.skybridge.record.mcap;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorInputStream;

/** The only class that touches the compression libraries. An instance packs with zstd, on one thread. */
public final class Compression implements Closeable {
    static final String ZSTD = "zstd";

    /** The first four bytes of a zstd frame, read as little-endian. */
    public static final int ZSTD_MAGIC = 0xFD2FB528;

    /** The quickest of the usual levels. The next ones save a few percent of telemetry. */
    private static final int LEVEL = 1;

    static {
        // The launcher has named a folder that allows execution, which /tmp may not.
        System.getProperties().putIfAbsent("ZstdTempFolder", nativeFolder());
    }

    private final ZstdCompressCtx context = new ZstdCompressCtx().setLevel(LEVEL);
    private byte[] packed = new byte[0];

    /** Where a library may put its native code. */
    public static String nativeFolder() {
        return System.getProperty("jna.tmpdir", System.getProperty("java.io.tmpdir"));
    }

    /** Packs the bytes from 0 to the limit. The result is lent until the next call. */
    ByteBuffer pack(ByteBuffer bytes) {
        int most = (int) Zstd.compressBound(bytes.limit());
        if (packed.length < most) {
            packed = new byte[most];
        }
        return ByteBuffer.wrap(
                packed,
                0,
                context.compressByteArray(packed, 0, most, bytes.array(), bytes.arrayOffset(), bytes.limit()));
    }

    @Override
    public void close() {
        context.close();
    }

    /** Unpacks the bytes from 0 to the limit into a new buffer. */
    static ByteBuffer unpack(String compression, ByteBuffer packed, int size) throws DamageException {
        byte[] bytes = new byte[size];
        long unpacked;
        try {
            unpacked = switch (compression) {
                case "" -> {
                    packed.get(0, bytes, 0, Math.min(size, packed.limit()));
                    yield packed.limit();
                }
                case ZSTD ->
                    Zstd.decompressByteArray(bytes, 0, size, packed.array(), packed.arrayOffset(), packed.limit());
                case "lz4" -> unpackLz4(packed, bytes);
                default -> throw new IOException("'" + compression + "' is neither zstd nor lz4");
            };
        } catch (IOException | ZstdException | IllegalArgumentException e) {
            throw new DamageException("a chunk cannot be unpacked: " + e.getMessage(), e);
        }
        if (unpacked != size) {
            throw new DamageException("a chunk has a wrong size");
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** MCAP's own writers link the blocks of a frame, which Commons Compress reads and lz4-java does not. */
    private static int unpackLz4(ByteBuffer packed, byte[] into) throws IOException {
        try (InputStream in = new FramedLZ4CompressorInputStream(
                new ByteArrayInputStream(packed.array(), packed.arrayOffset(), packed.limit()), true)) {
            return in.readNBytes(into, 0, into.length);
        }
    }

    /** Unpacks one message that {@code ros2 bag} has compressed by itself. */
    public static ByteBuffer unpackMessage(ByteBuffer frame) throws DamageException {
        long size = Zstd.getFrameContentSize(frame.array(), frame.arrayOffset(), frame.limit());
        return unpack(ZSTD, frame, DamageException.checkSize("a compressed message", size));
    }

    /** Unpacks a file that was compressed as a whole. */
    public static void unpackFile(Path packed, Path into) throws IOException {
        try (InputStream in = new ZstdInputStreamNoFinalizer(Files.newInputStream(packed));
                OutputStream out = Files.newOutputStream(into)) {
            in.transferTo(out);
        }
    }
}
