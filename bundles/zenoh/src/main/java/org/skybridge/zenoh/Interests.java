package org.skybridge.zenoh;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.Wire;
import org.skybridge.zenoh.codec.WireWriter;

/**
 * Tells each session of the declarations that it is interested in. A publisher sends only while it has been told of a
 * subscriber, so this is also what switches a topic on and off at its device.
 */
final class Interests {
    private static final long UNASKED = -1;
    private static final int SUFFIX_FOLLOWS = 1;

    private final Message message;
    private final Declarations declarations;
    private final KeyIndex<Interest> future = new KeyIndex<>();
    private final KeyIndex<Notice> standing = new KeyIndex<>();
    private final Map<Face, Told> told = new HashMap<>();

    /** What a session is told: that there is a declaration on this key or, if aggregate, one that intersects it. */
    private record Notice(Face face, Kind kind, KeyExpr key, boolean aggregate) {
        static Notice of(Interest interest, Declaration declaration) {
            boolean aggregate = interest.aggregates(declaration.kind);
            return new Notice(
                    interest.owner(), declaration.kind, aggregate ? interest.key() : declaration.key, aggregate);
        }
    }

    private record Sent(long id, boolean complete) {}

    private static final class Told {
        final Map<Notice, Sent> notices = new HashMap<>();
        long lastId;

        long nextId() {
            lastId = lastId % 0xffff_ffffL + 1;
            return lastId;
        }
    }

    Interests(Message message, Declarations declarations) {
        this.message = message;
        this.declarations = declarations;
    }

    void open(Face face) {
        told.put(face, new Told());
    }

    void close(Face face) {
        future.remove(KeyExpr.EVERYTHING, everything(face));
        toldTo(face).notices.keySet().forEach(notice -> standing.remove(notice.key(), notice));
        told.remove(face);
    }

    void add(Interest interest) {
        future.add(interest.key(), interest);
    }

    /** An aggregate notice goes with its interest; the others stand until what they tell of is undeclared. */
    void remove(Interest interest) {
        future.remove(interest.key(), interest);
        for (Kind kind : Kind.values()) {
            Notice notice = new Notice(interest.owner(), kind, interest.key(), true);
            boolean shared = future.at(interest.key()).stream()
                    .anyMatch(other -> other.owner().equals(interest.owner()) && other.wants(kind));
            if (!shared && toldTo(interest.owner()).notices.containsKey(notice)) {
                retract(notice);
            }
        }
    }

    /** For a client's router, which does not ask. */
    void tellEverything(Face face) {
        Interest interest = everything(face);
        add(interest);
        matching(interest).forEach(notice -> tell(notice, UNASKED));
    }

    private static Interest everything(Face face) {
        return new Interest(
                face, UNASKED, Wire.OF_SUBSCRIBERS | Wire.OF_QUERYABLES | Wire.OF_TOKENS, KeyExpr.EVERYTHING);
    }

    /** Sends all that matches now, and then the end of the answer. */
    void answer(Interest interest, boolean lasting) {
        for (Notice notice : matching(interest)) {
            if (lasting) {
                tell(notice, interest.id());
            } else {
                // Zenoh's routers give all of these the id 0, but zenoh-pico 1.9 drops its session at the second.
                long id = interest.owner().embedded ? toldTo(interest.owner()).nextId() : 0;
                declare(notice, new Sent(id, isComplete(notice)), interest.id());
            }
        }
        start(interest.id()).u8(Wire.DECLARE_FINAL);
        interest.owner().outbox.sendControl(message);
    }

    private Set<Notice> matching(Interest interest) {
        Set<Notice> notices = new LinkedHashSet<>();
        for (Kind kind : Kind.values()) {
            if (interest.wants(kind)) {
                declarations.of(kind).intersecting(interest.key()).stream()
                        .filter(declaration -> !declaration.isOf(interest.owner()))
                        .forEach(declaration -> notices.add(Notice.of(interest, declaration)));
            }
        }
        return notices;
    }

    void onDeclaration(Declaration declaration, boolean made) {
        Set<Notice> concerned = new LinkedHashSet<>();
        for (Interest interest : future.intersecting(declaration.key)) {
            if (interest.wants(declaration.kind) && !declaration.isOf(interest.owner())) {
                concerned.add(Notice.of(interest, declaration));
            }
        }
        if (made) {
            concerned.forEach(notice -> tell(notice, UNASKED));
            return;
        }
        for (Notice notice : standing.intersecting(declaration.key)) {
            if (notice.kind() == declaration.kind) {
                concerned.remove(notice);
                if (behind(notice).isEmpty()) {
                    retract(notice);
                } else {
                    tell(notice, UNASKED);
                }
            }
        }
        if (declaration.kind == Kind.TOKEN) {
            concerned.forEach(this::tellEndOfOlderToken);
        }
    }

    private List<Declaration> behind(Notice notice) {
        KeyIndex<Declaration> index = declarations.of(notice.kind());
        List<Declaration> found = notice.aggregate() ? index.intersecting(notice.key()) : index.at(notice.key());
        found.removeIf(declaration -> declaration.isOf(notice.face()));
        return found;
    }

    private boolean isComplete(Notice notice) {
        return notice.kind() == Kind.QUERYABLE && behind(notice).stream().anyMatch(each -> each.covers(notice.key()));
    }

    /** An answer repeats what the session was told before; news does not. */
    private void tell(Notice notice, long interestId) {
        Told state = toldTo(notice.face());
        Sent before = state.notices.get(notice);
        Sent now = new Sent(before == null ? state.nextId() : before.id(), isComplete(notice));
        if (before == null) {
            standing.add(notice.key(), notice);
        }
        state.notices.put(notice, now);
        if (interestId != UNASKED || !now.equals(before)) {
            declare(notice, now, interestId);
        }
    }

    private void declare(Notice notice, Sent sent, long interestId) {
        WireWriter head =
                start(interestId).u8(notice.kind().declare | Wire.SUFFIX | (sent.complete() ? Wire.EXTENDED : 0));
        head.varint(sent.id()).key(notice.key());
        if (sent.complete()) {
            head.u8(Wire.EXT_QUERYABLE_INFO).varint(1);
        }
        notice.face().outbox.sendControl(message);
    }

    private void retract(Notice notice) {
        Sent sent = Objects.requireNonNull(toldTo(notice.face()).notices.remove(notice));
        standing.remove(notice.key(), notice);
        start(UNASKED).u8(notice.kind().undeclare).varint(sent.id());
        notice.face().outbox.sendControl(message);
    }

    /** A token from before the interest has no id there, so it goes by its key. zenoh-pico takes that for a fault. */
    private void tellEndOfOlderToken(Notice notice) {
        if (!notice.face().embedded && behind(notice).isEmpty()) {
            byte[] key = notice.key().bytes();
            WireWriter head = start(UNASKED).u8(Kind.TOKEN.undeclare | Wire.EXTENDED);
            head.varint(toldTo(notice.face()).nextId());
            head.u8(Wire.EXT_UNDECLARED_KEY)
                    .varint(2L + key.length)
                    .u8(SUFFIX_FOLLOWS)
                    .varint(0)
                    .raw(key);
            notice.face().outbox.sendControl(message);
        }
    }

    private WireWriter start(long interestId) {
        return interestId == UNASKED
                ? message.start().u8(Wire.DECLARE)
                : message.start().u8(Wire.DECLARE | Wire.ANSWERS_INTEREST).varint(interestId);
    }

    private Told toldTo(Face face) {
        return Objects.requireNonNull(told.get(face));
    }
}
