package org.skybridge.router.topics;

import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Loop;
import org.skybridge.router.forwarding.Backlog;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.RoutedLink;

/** The topics of one link: its devices' writers, the routes that wait for it and, for a network, its endpoints. */
public final class LinkTopics {
    final RoutedLink link;
    public final Backlog backlog;
    final MultiMap<String, WriterEndpoint> writers = new MultiMap<>();

    public @Nullable NetworkTopics network;

    LinkTopics(RoutedLink link, Loop loop) {
        this.link = link;
        backlog = new Backlog(loop, link.name());
    }
}
