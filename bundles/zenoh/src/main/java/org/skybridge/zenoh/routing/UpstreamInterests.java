package org.skybridge.zenoh.routing;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;

/** The interests that the link holds at the routers whose client it is. They are sent again on each new session. */
final class UpstreamInterests {
    /** Which declarations the gateway needs to know of. */
    record Filter(DeclarationKind kind, KeyExpr key) {}

    private static final class SharedInterest {
        final long id;
        int holders;

        SharedInterest(long id) {
            this.id = id;
        }
    }

    private final Message message;
    private final Map<Filter, SharedInterest> interests = new LinkedHashMap<>();

    /** For each router, the ids of the interests that it has not answered to the end. */
    private final Map<Face, Set<Long>> unanswered = new LinkedHashMap<>();

    private long lastId;

    UpstreamInterests(Message message) {
        this.message = message;
    }

    void join(Face router) {
        unanswered.put(router, new HashSet<>());
        interests.forEach((filter, interest) -> ask(router, filter, interest));
    }

    void leave(Face face) {
        unanswered.remove(face);
    }

    boolean hasRouter() {
        return !unanswered.isEmpty();
    }

    void onAnswered(Face router, long id) {
        Set<Long> ids = unanswered.get(router);
        if (ids != null) {
            ids.remove(id);
        }
    }

    boolean isAnswered(Filter filter) {
        SharedInterest interest = interests.get(filter);
        return interest != null && unanswered.values().stream().noneMatch(ids -> ids.contains(interest.id));
    }

    void add(Filter filter) {
        SharedInterest interest = interests.computeIfAbsent(filter, unused -> new SharedInterest(++lastId));
        if (interest.holders++ == 0) {
            unanswered.keySet().forEach(router -> ask(router, filter, interest));
        }
    }

    /** @param forget is given each declaration whose end a router will no longer report */
    void remove(Filter filter, BiConsumer<Face, Face.Id> forget) {
        SharedInterest interest = Objects.requireNonNull(interests.get(filter));
        if (--interest.holders > 0) {
            return;
        }
        interests.remove(filter);
        for (Face face : List.copyOf(unanswered.keySet())) {
            onAnswered(face, interest.id);
            message.start().u8(Zenoh.INTEREST).varint(interest.id);
            face.sender.sendControl(message);
            // A peer reports all its declarations unasked, and only once.
            if (face.remote.mode() == Init.Mode.ROUTER) {
                new LinkedHashMap<>(face.declared).forEach((id, declaration) -> {
                    if (covers(filter, declaration)
                            && interests.keySet().stream().noneMatch(other -> covers(other, declaration))) {
                        forget.accept(face, id);
                    }
                });
            }
        }
    }

    private static boolean covers(Filter filter, Declaration declaration) {
        return filter.kind() == declaration.kind && filter.key().intersects(declaration.key);
    }

    private void ask(Face router, Filter filter, SharedInterest interest) {
        Objects.requireNonNull(unanswered.get(router)).add(interest.id);
        WireWriter head = message.start()
                .u8(Zenoh.INTEREST | Zenoh.CURRENT | Zenoh.FUTURE)
                .varint(interest.id);
        int options = Zenoh.OF_KEYS | filter.kind().option;
        if (filter.key().equals(KeyExpr.EVERYTHING)) {
            head.u8(options);
        } else {
            head.u8(options | Zenoh.RESTRICTED | Zenoh.SUFFIX).key(filter.key());
        }
        router.sender.sendControl(message);
    }
}
