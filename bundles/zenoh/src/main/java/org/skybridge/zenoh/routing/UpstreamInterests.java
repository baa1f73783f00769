package org.skybridge.zenoh.routing;

import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.zenoh.codec.Init;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.support.SharedHandles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.Face;

/** The interests that the link holds at the routers whose client it is. They are sent again on each new session. */
public final class UpstreamInterests {
    /** Which declarations the gateway needs to know of. */
    private record Filter(DeclarationKind kind, KeyExpr key) {
        boolean covers(Declaration declaration) {
            return kind == declaration.kind && key.intersects(declaration.key);
        }
    }

    private final Message message;
    private final boolean needsRouter;
    private final SharedHandles<Filter> filters = new SharedHandles<>(this::open);
    private final Map<Filter, Long> ids = new LinkedHashMap<>();

    /** For each router, the ids of the interests that it has not answered to the end. */
    private final Map<Face, Set<Long>> unanswered = new LinkedHashMap<>();

    private long lastId;

    UpstreamInterests(Message message, boolean needsRouter) {
        this.message = message;
        this.needsRouter = needsRouter;
    }

    /** Has the routers report a kind of declaration on a key, until closed. Other sessions report all theirs anyway. */
    public Handle hold(DeclarationKind kind, KeyExpr key) {
        return filters.hold(new Filter(kind, key));
    }

    /** Whether all has been reported for a key that is held. */
    public boolean knowsAll(DeclarationKind kind, KeyExpr key) {
        Long id = ids.get(new Filter(kind, key));
        return unanswered.isEmpty()
                ? !needsRouter
                : unanswered.values().stream().noneMatch(open -> open.contains(id));
    }

    void join(Face router) {
        unanswered.put(router, new HashSet<>());
        ids.forEach((filter, id) -> ask(router, filter, id));
    }

    void leave(Face face) {
        unanswered.remove(face);
    }

    void onAnswered(Face router, long id) {
        unanswered.getOrDefault(router, Collections.emptySet()).remove(id);
    }

    private Handle open(Filter filter) {
        long id = ++lastId;
        ids.put(filter, id);
        unanswered.keySet().forEach(router -> ask(router, filter, id));
        return () -> {
            ids.remove(filter);
            List.copyOf(unanswered.keySet()).forEach(router -> withdraw(router, filter, id));
        };
    }

    private void ask(Face router, Filter filter, long id) {
        Objects.requireNonNull(unanswered.get(router)).add(id);
        WireWriter head = message.start();
        head.u8(Zenoh.INTEREST | Zenoh.CURRENT | Zenoh.FUTURE).varint(id);
        int options = Zenoh.OF_KEYS | filter.kind().option;
        if (filter.key().equals(KeyExpr.EVERYTHING)) {
            head.u8(options);
        } else {
            head.u8(options | Zenoh.RESTRICTED | Zenoh.SUFFIX).key(filter.key());
        }
        router.sender.sendControl();
    }

    /** Also forgets each declaration whose end a router will no longer report. A peer reports all its own unasked. */
    private void withdraw(Face router, Filter filter, long id) {
        onAnswered(router, id);
        message.start().u8(Zenoh.INTEREST).varint(id);
        router.sender.sendControl();
        if (router.remote.mode() == Init.Mode.ROUTER) {
            for (Declaration declaration : List.copyOf(router.declared.values())) {
                if (filter.covers(declaration) && ids.keySet().stream().noneMatch(each -> each.covers(declaration))) {
                    declaration.held.close();
                }
            }
        }
    }
}
