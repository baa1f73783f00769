package org.skybridge.zenoh.routing;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Zenoh;

/** The interests that a client holds at its router. They outlive the session, and are sent again on the next. */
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
    private @Nullable Face router;
    private long lastId;

    UpstreamInterests(Message message) {
        this.message = message;
    }

    void join(Face face) {
        router = face;
        interests.forEach(this::ask);
    }

    void leave(Face face) {
        if (face.equals(router)) {
            router = null;
        }
    }

    void add(Filter filter) {
        SharedInterest interest = interests.computeIfAbsent(filter, unused -> new SharedInterest(++lastId));
        if (interest.holders++ == 0) {
            ask(filter, interest);
        }
    }

    /** @param forget is given each declaration whose end the router will no longer report */
    void remove(Filter filter, BiConsumer<Face, Face.Id> forget) {
        SharedInterest interest = Objects.requireNonNull(interests.get(filter));
        if (--interest.holders > 0) {
            return;
        }
        interests.remove(filter);
        Face face = router;
        if (face == null) {
            return;
        }
        message.start().u8(Zenoh.INTEREST).varint(interest.id);
        face.sender.sendControl(message);
        // A peer reports all its declarations unasked, and only once.
        if (face.remote.mode() == Init.Mode.ROUTER) {
            Map.copyOf(face.declared).forEach((id, declaration) -> {
                if (covers(filter, declaration)
                        && interests.keySet().stream().noneMatch(other -> covers(other, declaration))) {
                    forget.accept(face, id);
                }
            });
        }
    }

    private static boolean covers(Filter filter, Declaration declaration) {
        return filter.kind() == declaration.kind && filter.key().intersects(declaration.key);
    }

    private void ask(Filter filter, SharedInterest interest) {
        if (router != null) {
            message.start()
                    .u8(Zenoh.INTEREST | Zenoh.CURRENT | Zenoh.FUTURE)
                    .varint(interest.id)
                    .u8(Zenoh.OF_KEYS | filter.kind().option | Zenoh.RESTRICTED | Zenoh.SUFFIX)
                    .key(filter.key());
            router.sender.sendControl(message);
        }
    }
}
