package org.skybridge.zenoh.routing;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.skybridge.api.Handle;
import org.skybridge.zenoh.codec.KeyExpr;
import org.skybridge.zenoh.codec.KeyIndex;
import org.skybridge.zenoh.codec.Message;
import org.skybridge.zenoh.codec.WireWriter;
import org.skybridge.zenoh.codec.Zenoh;
import org.skybridge.zenoh.support.Handles;
import org.skybridge.zenoh.tables.Declaration;
import org.skybridge.zenoh.tables.DeclarationKind;
import org.skybridge.zenoh.tables.DeclarationTable;
import org.skybridge.zenoh.tables.Face;
import org.skybridge.zenoh.tables.Interest;

/**
 * Tells each session of the declarations that it is interested in. A publisher sends only while it has been told of a
 * subscriber, so this is also what switches a topic on and off at its device.
 */
public final class InterestTable {
    private static final long UNASKED = -1;
    private static final int SUFFIX_FOLLOWS = 1;

    /** What a session is told: that there is a declaration on this key or, if aggregate, one that intersects it. */
    private record Notice(Face face, DeclarationKind kind, KeyExpr key, boolean aggregate) {
        static Notice of(Interest interest, Declaration declaration) {
            boolean aggregate = interest.aggregates(declaration.kind);
            KeyExpr key = aggregate ? interest.key() : declaration.key;
            return new Notice(interest.owner(), declaration.kind, key, aggregate);
        }
    }

    private record Sent(long id, boolean complete) {}

    private static final class SentNotices {
        final Map<Notice, Sent> notices = new HashMap<>();
        long lastId;

        long nextId() {
            lastId = lastId % 0xffff_ffffL + 1;
            return lastId;
        }
    }

    private final Message message;
    private final DeclarationTable declarations;
    private final KeyIndex<Interest> future = new KeyIndex<>();
    private final KeyIndex<Notice> standing = new KeyIndex<>();
    private final Map<Face, SentNotices> sentByFace = new HashMap<>();

    InterestTable(Message message, DeclarationTable declarations) {
        this.message = message;
        this.declarations = declarations;
    }

    /** Close the handle after all of the session's interests. */
    Handle open(Face face) {
        sentByFace.put(face, new SentNotices());
        return () -> {
            sentTo(face).notices.keySet().forEach(notice -> standing.remove(notice.key(), notice));
            sentByFace.remove(face);
        };
    }

    /** Keeps an interest in future declarations, until the handle is closed. */
    Handle add(Interest interest) {
        future.add(interest.key(), interest);
        return () -> remove(interest);
    }

    /** Removes an interest with its aggregate notices. Other notices stand until what they tell of is undeclared. */
    private void remove(Interest interest) {
        future.remove(interest.key(), interest);
        for (DeclarationKind kind : DeclarationKind.values()) {
            if (future.at(interest.key()).stream()
                    .noneMatch(other -> other.owner().equals(interest.owner()) && other.wants(kind))) {
                retract(new Notice(interest.owner(), kind, interest.key(), true));
            }
        }
    }

    /** Tells a session of declarations, now and until the handle is closed, as if it had asked with these options. */
    public Handle assume(Face face, int options, KeyExpr key) {
        Interest interest = new Interest(face, UNASKED, options, key, new Handles());
        matching(interest).forEach(notice -> tell(notice, UNASKED));
        return add(interest);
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
        interest.owner().sender.sendControl();
    }

    private Set<Notice> matching(Interest interest) {
        return Stream.of(DeclarationKind.values())
                .filter(interest::wants)
                .flatMap(kind -> declarations.of(kind).intersecting(interest.key()).stream())
                .filter(declaration -> declaration.isShownTo(interest.owner()))
                .map(declaration -> Notice.of(interest, declaration))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** Tells a session of another's declaration, or takes that back, since the two have lost or gained a direct link. */
    void onVisibilityChanged(Declaration declaration, Face to) {
        for (Interest interest : to.interests.values()) {
            if (interest.wants(declaration.kind) && interest.key().intersects(declaration.key)) {
                review(Notice.of(interest, declaration));
            }
        }
    }

    void onDeclaration(Declaration declaration, boolean made) {
        Set<Notice> concerned = new LinkedHashSet<>();
        for (Interest interest : future.intersecting(declaration.key)) {
            if (interest.wants(declaration.kind) && declaration.isShownTo(interest.owner())) {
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
                review(notice);
            }
        }
        if (declaration.kind == DeclarationKind.TOKEN) {
            concerned.forEach(this::tellEndOfOlderToken);
        }
    }

    private void review(Notice notice) {
        if (declarationsOf(notice).findAny().isEmpty()) {
            retract(notice);
        } else {
            tell(notice, UNASKED);
        }
    }

    private Stream<Declaration> declarationsOf(Notice notice) {
        KeyIndex<Declaration> index = declarations.of(notice.kind());
        List<Declaration> found = notice.aggregate() ? index.intersecting(notice.key()) : index.at(notice.key());
        return found.stream().filter(declaration -> declaration.isShownTo(notice.face()));
    }

    private boolean isComplete(Notice notice) {
        return notice.kind() == DeclarationKind.QUERYABLE
                && declarationsOf(notice).anyMatch(each -> each.covers(notice.key()));
    }

    /** An answer to an interest repeats what the session was told before. Otherwise only a change is sent. */
    private void tell(Notice notice, long interestId) {
        SentNotices state = sentTo(notice.face());
        Sent before = state.notices.get(notice);
        Sent now = new Sent(before == null ? state.nextId() : before.id(), isComplete(notice));
        if (state.notices.put(notice, now) == null) {
            standing.add(notice.key(), notice);
        }
        if (interestId != UNASKED || !now.equals(before)) {
            declare(notice, now, interestId);
        }
    }

    private void declare(Notice notice, Sent sent, long interestId) {
        int header = notice.kind().declare | Zenoh.SUFFIX | (sent.complete() ? Zenoh.EXTENDED : 0);
        WireWriter head = start(interestId).u8(header).varint(sent.id()).key(notice.key());
        if (sent.complete()) {
            head.u8(Zenoh.EXT_QUERYABLE_INFO).varint(1);
        }
        notice.face().sender.sendControl();
    }

    /** Takes a notice back, if it was sent. */
    private void retract(Notice notice) {
        Sent sent = sentTo(notice.face()).notices.remove(notice);
        if (sent != null) {
            standing.remove(notice.key(), notice);
            start(UNASKED).u8(notice.kind().undeclare).varint(sent.id());
            notice.face().sender.sendControl();
        }
    }

    /**
     * Undeclares a token that is older than the interest. The session has no id for that token, so the key is sent.
     * zenoh-pico would take that for a fault, and is not told.
     */
    private void tellEndOfOlderToken(Notice notice) {
        if (!notice.face().isPico && declarationsOf(notice).findAny().isEmpty()) {
            byte[] key = notice.key().bytes();
            WireWriter head = start(UNASKED).u8(DeclarationKind.TOKEN.undeclare | Zenoh.EXTENDED);
            head.varint(sentTo(notice.face()).nextId());
            head.u8(Zenoh.EXT_UNDECLARED_KEY).varint(2L + key.length);
            head.u8(SUFFIX_FOLLOWS).varint(0).raw(key);
            notice.face().sender.sendControl();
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
