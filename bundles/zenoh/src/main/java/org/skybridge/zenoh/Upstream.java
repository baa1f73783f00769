package org.skybridge.zenoh;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Wire;

/** The interests that a client holds at its router. They outlive the session, and are sent again on the next. */
final class Upstream {
    /** Which declarations the gateway needs to know of. */
    record Wish(Kind kind, KeyExpr key) {}

    private static final class Held {
        final long id;
        int holders;

        Held(long id) {
            this.id = id;
        }
    }

    private final Message message;
    private final Map<Wish, Held> wishes = new LinkedHashMap<>();
    private @Nullable Face router;
    private long lastId;

    Upstream(Message message) {
        this.message = message;
    }

    void join(Face face) {
        router = face;
        wishes.forEach(this::ask);
    }

    void leave(Face face) {
        if (face.equals(router)) {
            router = null;
        }
    }

    void add(Wish wish) {
        Held held = wishes.computeIfAbsent(wish, unused -> new Held(++lastId));
        if (held.holders++ == 0) {
            ask(wish, held);
        }
    }

    /** @param forget is given each declaration whose end the router will no longer report */
    void remove(Wish wish, BiConsumer<Face, Face.Id> forget) {
        Held held = Objects.requireNonNull(wishes.get(wish));
        if (--held.holders > 0) {
            return;
        }
        wishes.remove(wish);
        Face face = router;
        if (face == null) {
            return;
        }
        message.start().u8(Wire.INTEREST).varint(held.id);
        face.outbox.sendControl(message);
        // A peer reports all its declarations unasked, and only once.
        if (face.remote.mode() == Init.Mode.ROUTER) {
            Map.copyOf(face.declared).forEach((id, declaration) -> {
                if (covers(wish, declaration)
                        && wishes.keySet().stream().noneMatch(other -> covers(other, declaration))) {
                    forget.accept(face, id);
                }
            });
        }
    }

    private static boolean covers(Wish wish, Declaration declaration) {
        return wish.kind() == declaration.kind && wish.key().intersects(declaration.key);
    }

    private void ask(Wish wish, Held held) {
        if (router != null) {
            message.start()
                    .u8(Wire.INTEREST | Wire.CURRENT | Wire.FUTURE)
                    .varint(held.id)
                    .u8(Wire.OF_KEYS | wish.kind().option | Wire.RESTRICTED | Wire.SUFFIX)
                    .key(wish.key());
            router.outbox.sendControl(message);
        }
    }
}
