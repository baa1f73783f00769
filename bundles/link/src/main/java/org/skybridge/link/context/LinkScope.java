package org.skybridge.link.context;

import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.loop.Watch;

/** What every part of one link is given. Work that it makes is listed in {@code sky:loop} by the link's name and a role. */
public final class LinkScope {
    public final ProtocolInfo protocol;
    public final boolean dials;
    public final boolean forwardsFrames;
    public final LinkServices services;
    public final Loop loop;
    public final LinkHealth health;

    private final Runnable onRoom;

    public LinkScope(String name, ProtocolInfo protocol, LinkServices services, Runnable onRoom) {
        this.protocol = protocol;
        this.services = services;
        this.onRoom = onRoom;
        dials = protocol.has(ProtocolInfo.Trait.DIALS);
        forwardsFrames = protocol.has(ProtocolInfo.Trait.FORWARDS_FRAMES);
        loop = services.loop;
        health = new LinkHealth(name);
    }

    public String name() {
        return health.link;
    }

    public Task task(String role, Runnable work) {
        return loop.task(name() + " " + role, work);
    }

    public Watch watch(String role, SelectableChannel channel, Watch.Handler handler) throws IOException {
        return loop.watch(name() + " " + role, channel, handler);
    }

    /** See {@link LinkServices#offLoop}. */
    public <T> void offLoop(String role, Callable<T> work, Consumer<T> then, Consumer<Exception> otherwise) {
        services.offLoop(name() + " " + role, work, then, otherwise);
    }

    /** Tells the router that the link takes samples again. */
    public void resume() {
        onRoom.run();
    }
}
