package org.skybridge.testkit;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A real pseudo-terminal. The gateway opens {@link #path()} as a serial port, and the test plays the device through
 * the streams. It starts raw, and stays plugged in, however often the path is opened and closed, until {@link #close}.
 */
public final class Pty implements AutoCloseable {
    private static final NativeLibrary LIBC = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME);

    /** O_RDWR, O_NOCTTY, O_NONBLOCK and O_CLOEXEC. */
    private static final int OPEN_FLAGS = 2 | 0x100 | 0x800 | 0x80000;

    private static final long FIONREAD = 0x541B;
    private static final int POLLIN = 1;
    private static final int POLLOUT = 4;
    private static final int POLL_MS = 20;
    private static final int EINTR = 4;
    private static final int EAGAIN = 11;

    private final int master;

    /** Held so that the master sees no hang-up while the gateway has the port closed. */
    private final int slave;

    private final Path path;

    /** Keeps a descriptor from being closed, and its number reused, under a call. */
    private final ReadWriteLock inUse = new ReentrantReadWriteLock(true);

    private boolean closed;

    public Pty() {
        master = must("posix_openpt", OPEN_FLAGS);
        must("unlockpt", master);
        byte[] name = new byte[64];
        must("ptsname_r", master, name, (long) name.length);
        path = Path.of(new String(name, StandardCharsets.US_ASCII).trim());
        slave = must("open", path.toString(), OPEN_FLAGS);
        byte[] termios = new byte[256];
        must("tcgetattr", slave, termios);
        LIBC.getFunction("cfmakeraw").invokeVoid(new Object[] {termios});
        must("tcsetattr", slave, 0, termios);
    }

    public Path path() {
        return path;
    }

    /** What the gateway wrote. A read blocks until there is a byte, and gives -1 once unplugged. */
    public InputStream input() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                if (length == 0) {
                    return 0;
                }
                byte[] bytes = new byte[length];
                int count = whenReady(POLLIN, "read", master, bytes, (long) length);
                System.arraycopy(bytes, 0, into, offset, Math.max(count, 0));
                return count;
            }

            @Override
            public int available() throws IOException {
                int[] count = new int[1];
                whenReady(POLLIN, "ioctl", master, FIONREAD, count);
                return count[0];
            }
        };
    }

    /** What the gateway will read. A write blocks while the port is full, and throws once unplugged. */
    public OutputStream output() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                int at = offset;
                while (at < offset + length) {
                    byte[] rest = Arrays.copyOfRange(bytes, at, offset + length);
                    int count = whenReady(POLLOUT, "write", master, rest, (long) rest.length);
                    if (count < 0) {
                        throw new IOException(path + " is unplugged");
                    }
                    at += count;
                }
            }
        };
    }

    /** Unplugs: the gateway's reads end, its writes fail, and the path goes. */
    @Override
    public void close() {
        inUse.writeLock().lock();
        try {
            if (!closed) {
                closed = true;
                must("close", slave);
                must("close", master);
            }
        } finally {
            inUse.writeLock().unlock();
        }
    }

    /** Repeats a call on the master until it would not block. Gives -1 if unplugged. */
    private int whenReady(int event, String function, Object... arguments) throws IOException {
        while (!Thread.currentThread().isInterrupted()) {
            inUse.readLock().lock();
            try {
                if (closed) {
                    return -1;
                }
                int result = call(function, arguments);
                if (result >= 0) {
                    return result;
                }
                if (result != -EAGAIN && result != -EINTR) {
                    throw new IOException(function + " on " + path + ": errno " + -result);
                }
                call("poll", new int[] {master, event}, 1L, POLL_MS);
            } finally {
                inUse.readLock().unlock();
            }
        }
        throw new IOException("interrupted on " + path);
    }

    private static int must(String function, Object... arguments) {
        int result = call(function, arguments);
        if (result < 0) {
            throw new IllegalStateException(function + ": errno " + -result);
        }
        return result;
    }

    private static int call(String function, Object... arguments) {
        int result = LIBC.getFunction(function).invokeInt(arguments);
        return result < 0 ? -Native.getLastError() : result;
    }
}
