package org.skybridge.shell;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.stream.Collectors;
import org.skybridge.internal.text.Words;

/** The shell's side of a connection, framed as {@link Request} shows. A slow client blocks only its own command. */
final class Reply {
    private final SocketChannel channel;
    private final OutputStream out = new Frames('O');
    private final OutputStream err = new Frames('E');
    private volatile boolean wroteError;

    Reply(SocketChannel channel) {
        this.channel = channel;
    }

    void greet() throws IOException {
        channel.write(ByteBuffer.wrap(new byte[] {'G'}));
    }

    OutputStream out() {
        return out;
    }

    OutputStream err() {
        return err;
    }

    boolean wroteError() {
        return wroteError;
    }

    void print(String text) throws IOException {
        out.write(text.getBytes(StandardCharsets.UTF_8));
    }

    /** A refusal may have several lines, as a gateway file may have several errors. */
    void fail(String message) throws IOException {
        String text = message.lines().map(Words::printable).collect(Collectors.joining("\n", "", "\n"));
        err.write(text.getBytes(StandardCharsets.UTF_8));
        end(1);
    }

    void end(int status) throws IOException {
        send('X', status, ByteBuffer.allocate(0));
    }

    private synchronized void send(char kind, int number, ByteBuffer body) throws IOException {
        ByteBuffer head = ByteBuffer.allocate(1 + Integer.BYTES)
                .put((byte) kind)
                .putInt(number)
                .flip();
        while (head.hasRemaining() || body.hasRemaining()) {
            channel.write(new ByteBuffer[] {head, body});
        }
    }

    private final class Frames extends OutputStream {
        private final char kind;

        Frames(char kind) {
            this.kind = kind;
        }

        @Override
        public void write(int b) throws IOException {
            write(new byte[] {(byte) b}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
            if (kind == 'E' && length > 0) {
                wroteError = true;
            }
            send(kind, length, ByteBuffer.wrap(bytes, offset, length));
        }
    }
}
