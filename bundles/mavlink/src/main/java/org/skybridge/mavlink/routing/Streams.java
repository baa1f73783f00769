package org.skybridge.mavlink.routing;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.skybridge.api.link.LinkContext;
import org.skybridge.mavlink.dialect.Dialect;
import org.skybridge.mavlink.dialect.Message;

/** Opens a place at the router for each message of each sender on a link, up to a limit. */
final class Streams {
    private static final int MAX_STREAMS = 4096;

    /** Stands for the senders of unknown messages from whom nothing else has come. */
    final Sender strangers = new Sender(0, 0);

    private final LinkContext context;
    private final Dialect dialect;
    private final Endpoints endpoints;
    private int opened;

    Streams(LinkContext context, Dialect dialect, Endpoints endpoints) {
        this.context = context;
        this.dialect = dialect;
        this.endpoints = endpoints;
    }

    Sender.Stream of(Sender sender, int id, int seed) {
        Sender.Stream stream = sender.streams.get(Dialect.key(id, seed));
        return stream != null ? stream : open(sender, id, seed);
    }

    private Sender.Stream open(Sender sender, int id, int seed) {
        if (++opened > MAX_STREAMS) {
            closeAllIfFull();
        }
        Message message = Objects.requireNonNullElseGet(dialect.find(id, seed), () -> Message.unknown(id, seed));
        String name = sender == strangers ? "" : AddressSet.text(sender.address);
        Sender.Stream stream =
                new Sender.Stream(message, context.exchange().openFramePort(name, message.ruleNames(), message.kind()));
        sender.streams.put(Dialect.key(id, seed), stream);
        return stream;
    }

    /** A stream holds only counts and a topic node, so all can be closed. Each that is in use opens again by itself. */
    private void closeAllIfFull() {
        List<Sender> senders = Stream.concat(
                        Stream.of(strangers), endpoints.all.stream().flatMap(each -> each.senders.stream()))
                .toList();
        opened = senders.stream().mapToInt(each -> each.streams.size()).sum();
        if (opened >= MAX_STREAMS) {
            senders.forEach(Sender::closeStreams);
            opened = 0;
        }
    }
}
