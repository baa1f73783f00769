package org.skybridge.link.context;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.skybridge.api.loop.Buffers;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.link.host.Host;

/** What all links share: the loop, and the threads for what must not block it. */
public final class LinkServices {

    private static final int MAX_DATAGRAM = 65_536;

    public final Loop loop;
    public final Buffers buffers;
    public final Providers providers;

    public final Host host;

    /** One serves all sockets, but for a swap, which empties one socket in the middle of reading another. */
    private final ArrayDeque<ByteBuffer> datagramBuffers = new ArrayDeque<>();

    public LinkServices(Loop loop, Buffers buffers, Providers providers, Host host) {
        this.host = host;

        this.loop = loop;
        this.buffers = buffers;
        this.providers = providers;
    }

    /** Direct, since the JDK would read into such a buffer anyway, and then copy. */
    public ByteBuffer borrowDatagramBuffer() {
        return datagramBuffers.isEmpty() ? ByteBuffer.allocateDirect(MAX_DATAGRAM) : datagramBuffers.pop();
    }

    public void giveBack(ByteBuffer datagramBuffer) {
        datagramBuffers.push(datagramBuffer);
    }

    /** Does slow work off the loop, then hands its result or its fault to the loop. */
    public <T> void offLoop(String name, Callable<T> work, Consumer<T> then, Consumer<Exception> otherwise) {
        offLoop(host, name, work, then, otherwise);
    }

    /** The same, on threads of the caller's choice. */
    public <T> void offLoop(
            Executor threads, String name, Callable<T> work, Consumer<T> then, Consumer<Exception> otherwise) {
        threads.execute(() -> {
            Runnable next;
            try {
                T result = work.call();
                next = () -> then.accept(result);
            } catch (Exception e) {
                next = () -> otherwise.accept(e);
            } catch (LinkageError e) {
                next = () -> otherwise.accept(new IOException(e.toString(), e));
            }
            post(loop, name, next);
        });
    }

    /** As {@link Loop#post}, but never refused: a lost result would leak its port, and leave its link waiting. */
    public static void post(Loop loop, String name, Runnable work) {
        Task[] once = new Task[1];
        once[0] = loop.task(name, () -> {
            once[0].close();
            work.run();
        });
        once[0].wake();
    }
}
