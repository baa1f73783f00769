package org.skybridge.testkit;

import java.util.ArrayList;
import java.util.List;
import org.skybridge.api.call.Replies;
import org.skybridge.api.call.Server;
import org.skybridge.api.call.Service;
import org.skybridge.api.topic.Sample;

/** A server that an engine has opened, and the replies that it gave. Call it through {@link #server}. */
public final class FakeReplies implements Replies {
    /** A copy of one reply. */
    public record Reply(long call, Sample sample) {}

    public final Service service;
    public final int atOnce;
    public final Server server;
    public final List<Reply> replies = new ArrayList<>();
    public boolean closed;

    public FakeReplies(Service service, int atOnce, Server server) {
        this.service = service;
        this.atOnce = atOnce;
        this.server = server;
    }

    @Override
    public void reply(long call, Sample reply) {
        replies.add(new Reply(call, FakeExchange.keep(reply)));
    }

    @Override
    public void close() {
        closed = true;
    }
}
