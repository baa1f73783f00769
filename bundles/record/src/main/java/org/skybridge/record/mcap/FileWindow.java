package org.skybridge.record.mcap;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Reads any part of a file through one buffer, so that small neighbouring reads cost one system call. */
public final class FileWindow implements Closeable {
    private static final int LEAST_BYTES = 32 << 10;

    private final FileChannel file;
    private final long size;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long start;

    public FileWindow(Path path) throws IOException {
        this(FileChannel.open(path));
    }

    FileWindow(FileChannel file) throws IOException {
        this.file = file;
        size = file.size();
    }

    /** As it was when the file was opened. */
    public long size() {
        return size;
    }

    /** Little-endian bytes on the heap, lent until the next call. */
    public ByteBuffer read(long position, int length) throws IOException {
        if (position < 0 || position > size - length) {
            throw new DamageException("a record lies outside the file");
        }
        if (position < start || position + length > start + window.limit()) {
            int wanted = (int) Math.min(Math.max(length, LEAST_BYTES), size - position);
            window = window.capacity() < wanted
                    ? ByteBuffer.allocate(wanted)
                    : window.clear().limit(wanted);
            start = position;
            // In pieces, since the JDK keeps a direct buffer as large as the largest read.
            while (window.position() < wanted) {
                if (file.read(window.limit(Math.min(wanted, window.position() + (1 << 20))), start + window.position())
                        < 0) {
                    throw new EOFException("it became shorter while it was read");
                }
            }
        }
        return window.slice((int) (position - start), length).order(ByteOrder.LITTLE_ENDIAN);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
