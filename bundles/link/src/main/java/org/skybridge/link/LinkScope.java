package org.skybridge.link;

import org.skybridge.api.link.ProtocolInfo;
import org.skybridge.api.loop.Loop;

/** What every part of one link is given. */
final class LinkScope {
final ProtocolInfo protocol;
final Workshop shop;
final Loop loop;
final LinkHealth health;
private final Runnable onRoom;

LinkScope(String name, ProtocolInfo protocol, Workshop shop, Runnable onRoom) {
this.protocol = protocol;
this.shop = shop;
this.onRoom = onRoom;
loop = shop.loop;
health = new LinkHealth(name);
}

String name() { return health.link; }

boolean dials() { return protocol.has(ProtocolInfo.Trait.DIALS); }

/** Tells the router that the link takes samples again. */
void resume() { onRoom.run(); }
}
