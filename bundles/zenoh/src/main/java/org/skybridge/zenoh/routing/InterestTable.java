package org.skybridge.zenoh.routing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.skybridge.api.Handle;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.KeyIndex;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;

/**
 * Tells each session of the declarations that it is interested in. A publisher sends only while it has been told of a
 * subscriber, so this is also what switches a topic on and off at its device.
 */
final class InterestTable {
    private static final long UNASKED = -1;
    private static final int SUFFIX_FOLLOWS = 1;

    private final Message message;
    private final DeclarationTable declarations;
    private final KeyIndex<Interest> future = new KeyIndex<>();
    private final KeyIndex<Notice> standing = new KeyIndex<>();
    private final Map<Face, SentNotices> sentByFace = new HashMap<>();

    /** What a session is told: that there is a declaration on this key or, if aggregate, one that intersects it. */
    private record Notice(Face face, DeclarationKind kind, KeyExpr key, boolean aggregate) {
        static Notice of(Interest interest, Declaration declaration) {
            boolean aggregate = interest.aggregates(declaration.kind);
            return new Notice(
                    interest.owner(), declaration.kind, aggregate ? interest.key() : declaration.key, aggregate);
        }
    }

    private record Sent(long id, boolean complete) {}

    private static final class SentNotices {
        final Map<Notice, Sent> notices = new HashMap<>();
        final List<Interest> assumed = new ArrayList<>(0);
        long lastId;

        long nextId() {
            lastId = lastId % 0xffff_ffffL + 1;
            return lastId;
        }
    }

    InterestTable(Message message, DeclarationTable declarations) {
        this.message = message;
        this.declarations = declarations;
    }

    void open(Face face) {
        sentByFace.put(face, new SentNotices());
    }

    void close(Face face) {
        future.remove(KeyExpr.EVERYTHING, everything(face));
        sentTo(face).assumed.forEach(interest -> future.remove(interest.key(), interest));
        sentTo(face).notices.keySet().forEach(notice -> standing.remove(notice.key(), notice));
        sentByFace.remove(face);
    }

    void add(Interest interest) {
        future.add(interest.key(), interest);
    }

    /** Removes an interest with its aggregate notices. Other notices stand until what they tell of is undeclared. */
    void remove(Interest interest) {
        future.remove(interest.key(), interest);
        for (DeclarationKind kind : DeclarationKind.values()) {
            Notice notice = new Notice(interest.owner(), kind, interest.key(), true);
            boolean shared = future.at(interest.key()).stream()
                    .anyMatch(other -> other.owner().equals(interest.owner()) && other.wants(kind));
            if (!shared && sentTo(interest.owner()).notices.containsKey(notice)) {
                retract(notice);
            }
        }
    }

    /** Tells a session of all declarations, now and later. An upstream router expects that without asking. */
    void tellEverything(Face face) {
        Interest interest = everything(face);
        add(interest);
        matching(interest).forEach(notice -> tell(notice, UNASKED));
    }

    /** Tells a session of the subscribers of one key, as a publisher asks for them. */
    Handle assume(Face face, KeyExpr key) {
        Interest interest = new Interest(face, UNASKED, Zenoh.OF_SUBSCRIBERS | Zenoh.AGGREGATE, key);
        add(interest);
        matching(interest).forEach(notice -> tell(notice, UNASKED));
        sentTo(face).assumed.add(interest);
        return () -> {
            if (sentByFace.containsKey(face) && sentTo(face).assumed.remove(interest)) {
                remove(interest);
            }
        };
    }

    private static Interest everything(Face face) {
        return new Interest(
                face, UNASKED, Zenoh.OF_SUBSCRIBERS | Zenoh.OF_QUERYABLES | Zenoh.OF_TOKENS, KeyExpr.EVERYTHING);
    }

    /** Sends all that matches now, and then the end of the answer. */
    void answer(Interest interest, boolean lasting) {
        for (Notice notice : matching(interest)) {
            if (lasting) {
                tell(notice, interest.id());
            } else {
                // Zenoh's routers give all of these the id 0, but zenoh-pico 1.9 drops its session at the second.
                long id = interest.owner().isPico ? sentTo(interest.owner()).nextId() : 0;
                declare(notice, new Sent(id, isComplete(notice)), interest.id());
            }
        }
        start(interest.id()).u8(Zenoh.DECLARE_FINAL);
        interest.owner().sender.sendControl(message);
    }

    private Set<Notice> matching(Interest interest) {
        Set<Notice> notices = new LinkedHashSet<>();
        for (DeclarationKind kind : DeclarationKind.values()) {
            if (interest.wants(kind)) {
                declarations.of(kind).intersecting(interest.key()).stream()
                        .filter(declaration -> !declaration.isHiddenFrom(interest.owner()))
                        .forEach(declaration -> notices.add(Notice.of(interest, declaration)));
            }
        }
        return notices;
    }

    /** Tells a session of another's declaration, or takes that back, since the two have lost or gained a direct link. */
    void onVisibilityChanged(Declaration declaration, Face to) {
        for (Interest interest : to.interests.values()) {
            if (interest.wants(declaration.kind) && interest.key().intersects(declaration.key)) {
                Notice notice = Notice.of(interest, declaration);
                if (!declarationsOf(notice).isEmpty()) {
                    tell(notice, UNASKED);
                } else if (sentTo(to).notices.containsKey(notice)) {
                    retract(notice);
                }
            }
        }
    }

    void onDeclaration(Declaration declaration, boolean made) {
        Set<Notice> concerned = new LinkedHashSet<>();
        for (Interest interest : future.intersecting(declaration.key)) {
            if (interest.wants(declaration.kind) && !declaration.isHiddenFrom(interest.owner())) {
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
                if (declarationsOf(notice).isEmpty()) {
                    retract(notice);
                } else {
                    tell(notice, UNASKED);
                }
            }
        }
        if (declaration.kind == DeclarationKind.TOKEN) {
            concerned.forEach(this::tellEndOfOlderToken);
        }
    }

    private List<Declaration> declarationsOf(Notice notice) {
        KeyIndex<Declaration> index = declarations.of(notice.kind());
        List<Declaration> found = notice.aggregate() ? index.intersecting(notice.key()) : index.at(notice.key());
        found.removeIf(declaration -> declaration.isHiddenFrom(notice.face()));
        return found;
    }

    private boolean isComplete(Notice notice) {
        return notice.kind() == DeclarationKind.QUERYABLE
                && declarationsOf(notice).stream().anyMatch(each -> each.covers(notice.key()));
    }

    /**
     * Sends a notice. An answer to an interest repeats what the session was told before; otherwise only a change is
     * sent.
     */
    private void tell(Notice notice, long interestId) {
        SentNotices state = sentTo(notice.face());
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
                start(interestId).u8(notice.kind().declare | Zenoh.SUFFIX | (sent.complete() ? Zenoh.EXTENDED : 0));
        head.varint(sent.id()).key(notice.key());
        if (sent.complete()) {
            head.u8(Zenoh.EXT_QUERYABLE_INFO).varint(1);
        }
        notice.face().sender.sendControl(message);
    }

    private void retract(Notice notice) {
        Sent sent = Objects.requireNonNull(sentTo(notice.face()).notices.remove(notice));
        standing.remove(notice.key(), notice);
        start(UNASKED).u8(notice.kind().undeclare).varint(sent.id());
        notice.face().sender.sendControl(message);
    }

    /**
     * Undeclares a token that is older than the interest. The session has no id for that token, so the key is sent.
     * zenoh-pico would take that for a fault, and is not told.
     */
    private void tellEndOfOlderToken(Notice notice) {
        if (!notice.face().isPico && declarationsOf(notice).isEmpty()) {
            byte[] key = notice.key().bytes();
            WireWriter head = start(UNASKED).u8(DeclarationKind.TOKEN.undeclare | Zenoh.EXTENDED);
            head.varint(sentTo(notice.face()).nextId());
            head.u8(Zenoh.EXT_UNDECLARED_KEY)
                    .varint(2L + key.length)
                    .u8(SUFFIX_FOLLOWS)
                    .varint(0)
                    .raw(key);
            notice.face().sender.sendControl(message);
        }
    }

    private WireWriter start(long interestId) {
        return interestId == UNASKED
                ? message.start().u8(Zenoh.DECLARE)
                : message.start().u8(Zenoh.DECLARE | Zenoh.ANSWERS_INTEREST).varint(interestId);
    }

    private SentNotices sentTo(Face face) {
        return Objects.requireNonNull(sentByFace.get(face));
    }
}
