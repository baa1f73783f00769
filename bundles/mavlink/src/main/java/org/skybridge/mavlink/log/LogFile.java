package org.skybridge.mavlink.log;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.locks.LockSupport;
import org.skybridge.internal.support.Threads;
import org.skybridge.internal.support.UserFiles;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One log. The loop appends to a buffer, and a thread of the file's own writes and syncs it each second. */
final class LogFile {
    private static final Logger LOG = LoggerFactory.getLogger(LogFile.class);
    /** Ten seconds of PX4's stream, for an SD card that stalls. */
    private static final int BUFFER_BYTES = 2 << 20;

    private static final int WRITE_BYTES = 64 << 10;
    private static final long PERIOD_NS = 1_000_000_000;
    private static final int PERIODS_PER_CHECK = 10;

    private final LogFolder folder;
    private final String extension;
    private final Thread writer = Threads.daemon("skybridge-mavlink-log", this::write);

    // Guarded by this.
    private ByteBuffer filling = ByteBuffer.allocate(BUFFER_BYTES);
    private boolean closed;

    /** Why nothing more is written, or an empty string. */
    volatile String fault = "";

    volatile boolean lacksSpace;
    /** How many pieces found the buffer full. On the loop. */
    long overflows;

    LogFile(LogFolder folder, String extension) {
        this.folder = folder;
        this.extension = extension;
        writer.start();
    }

    /** Appends all of the bytes, or none if the disk is too far behind. */
    synchronized boolean append(ByteBuffer bytes, int from, int length) {
        if (filling.remaining() < length) {
            overflows++;
            return false;
        }
        filling.put(filling.position(), bytes, from, length).position(filling.position() + length);
        if (filling.position() > BUFFER_BYTES / 4) {
            LockSupport.unpark(writer);
        }
        return true;
    }

    /** Returns at once. What has been appended is still written. */
    synchronized void close() {
        closed = true;
        LockSupport.unpark(writer);
    }

    boolean isFinished() {
        return !writer.isAlive();
    }

    void awaitFinished() throws InterruptedException {
        writer.join(5000);
    }

    private void write() {
        try {
            Path file = folder.create(extension);
            LOG.info("writing {}", file);
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                copyTo(channel);
            } finally {
                folder.finish(file);
            }
        } catch (IOException e) {
            fault = UserFiles.reason(e);
        }
    }

    private void copyTo(FileChannel channel) throws IOException {
        ByteBuffer full = ByteBuffer.allocate(BUFFER_BYTES);
        boolean last = false;
        for (int period = 0; !last; period++) {
            if (period % PERIODS_PER_CHECK == 0) {
                lacksSpace = !folder.makeRoom();
            }
            LockSupport.parkNanos(PERIOD_NS);
            synchronized (this) {
                ByteBuffer empty = full.clear();
                full = filling;
                filling = empty;
                last = closed;
            }
            // In pieces, since the JDK keeps a native buffer as large as the largest write.
            int end = full.position();
            for (int at = 0; at < end; ) {
                at += channel.write(full.limit(Math.min(end, at + WRITE_BYTES)).position(at));
            }
            if (end > 0) {
                channel.force(false);
            }
        }
    }
}
