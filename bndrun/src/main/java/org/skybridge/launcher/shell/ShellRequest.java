package org.skybridge.launcher.shell;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.ShellSocket;

/**
 * One request to a gateway's shell, on a connection of its own. Closing it ends the command. The shell bundle's
 * {@code Request} describes the bytes.
 */
final class ShellRequest implements Closeable {
    static final char LINE = 'L';
    static final char WORDS = 'W';
    static final char COMPLETE = 'C';
    static final int INTERRUPTED = 130;
    private static final long GREETING_TIMEOUT_MS = 30_000;

    /**
     * Who asks.
     *
     * @param prompt names the Gogo session to keep between requests, or is empty
     * @param columns the terminal's width, or 0 if the output goes elsewhere
     */
    record Client(String prompt, int columns, int rows) {}

    private final Path state;
    private final SocketChannel channel;

    ShellRequest(Path state) {
        this.state = state;
        try {
            channel = ShellSocket.connect(state);
        } catch (IOException e) {
            throw new Failure("no gateway is running with the state folder " + state, e);
        }
    }

    /** Copies the command's output to the streams, and returns its exit status. */
    int send(char kind, Client caller, List<String> words, PrintStream out, PrintStream err) {
        try (channel) {
            awaitGreeting();
            DataInputStream in = new DataInputStream(new BufferedInputStream(Channels.newInputStream(channel)));
            in.readByte();
            try {
                channel.write(encode(kind, caller, words));
            } catch (IOException refused) {
                // The shell has hung up; its reason is still there to read.
            }
            while (true) {
                int stream = in.readByte();
                int number = in.readInt();
                if (stream == 'X') {
                    return number;
                }
                PrintStream to = stream == 'E' ? err : out;
                to.writeBytes(in.readNBytes(number));
                // This flushes, and notices the end of a pipe such as '| head'.
                if (to.checkError()) {
                    return 0;
                }
            }
        } catch (ClosedChannelException e) {
            return INTERRUPTED;
        } catch (IOException e) {
            throw new Failure("the gateway in " + state + " closed the connection before the command ended");
        }
    }

    /** Nothing is sent before the shell listens, so a command that was given up on never runs later. */
    private void awaitGreeting() throws IOException {
        channel.configureBlocking(false);
        try (Selector selector = Selector.open()) {
            channel.register(selector, SelectionKey.OP_READ);
            if (selector.select(GREETING_TIMEOUT_MS) == 0 && channel.isOpen()) {
                throw new Failure("the gateway in " + state + " does not answer; its shell bundle may be stopped");
            }
        }
        channel.configureBlocking(true);
    }

    private static ByteBuffer encode(char kind, Client caller, List<String> words) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream data = new DataOutputStream(bytes);
        data.writeByte(kind);
        data.writeUTF(caller.prompt());
        data.writeInt(caller.columns());
        data.writeInt(caller.rows());
        data.writeInt(words.size());
        for (String word : words) {
            byte[] text = word.getBytes(StandardCharsets.UTF_8);
            data.writeInt(text.length);
            data.write(text);
        }
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    /** Any thread. */
    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
