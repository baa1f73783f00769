package org.skybridge.link.context;

import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.loop.Loop;

/** What every part of one link is given. */
public final class LinkScope {
    public final ProtocolInfo protocol;
    public final LinkServices services;
    public final Loop loop;
    public final LinkHealth health;
    private final Runnable onRoom;

    public LinkScope(String name, ProtocolInfo protocol, LinkServices services, Runnable onRoom) {
        this.protocol = protocol;
        this.services = services;
        this.onRoom = onRoom;
        loop = services.loop;
        health = new LinkHealth(name);
    }

    public String name() {
        return health.link;
    }

    public boolean dials() {
        return protocol.has(ProtocolInfo.Trait.DIALS);
    }

    public boolean forwardsFrames() {
        return protocol.has(ProtocolInfo.Trait.FORWARDS_FRAMES);
    }

    /** Tells the router that the link takes samples again. */
    public void resume() {
        onRoom.run();
    }
}
