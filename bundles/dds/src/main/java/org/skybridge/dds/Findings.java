package org.skybridge.dds;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Health;
import org.skybridge.api.link.LinkContext;

/** Keeps a link's findings bounded, and clears those whose cause is no longer seen. */
final class Findings {
    private static final int MAX_OF_A_KIND = 256;
    private static final long FORGET_NS = 60 * Rtps.SECOND_NS;

    private record Key(String code, String subject) {}

    /** What is wrong, in the terms of {@link Health#raise}. */
    record Problem(String code, String subject, String problem, String advice) {}

    private final LinkContext link;
    private final Map<String, Set<String>> subjects = new HashMap<>();
    private final Map<Key, Long> lastSeenNs = new HashMap<>();

    Findings(LinkContext link) {
        this.link = link;
    }

    /** Puts one problem, or none, in the place of another. Returns the one that now stands. */
    @Nullable
    Problem replace(@Nullable Problem old, @Nullable Problem fresh) {
        if (Objects.equals(old, fresh)) {
            return old;
        }
        if (old != null) {
            clear(old.code(), old.subject());
        }
        return fresh != null && raise(fresh) ? fresh : null;
    }

    /** Raises a problem that stands for as long as it keeps being seen. */
    void seen(Problem problem) {
        Key key = new Key(problem.code(), problem.subject());
        if (lastSeenNs.containsKey(key) || raise(problem)) {
            lastSeenNs.put(key, link.nowNs());
        }
    }

    void sweep(long nowNs) {
        for (Key key : List.copyOf(lastSeenNs.keySet())) {
            if (nowNs - lastSeenNs.getOrDefault(key, nowNs) > FORGET_NS) {
                lastSeenNs.remove(key);
                clear(key.code(), key.subject());
            }
        }
    }

    private boolean raise(Problem problem) {
        Set<String> standing = subjects.computeIfAbsent(problem.code(), unused -> new HashSet<>());
        if (standing.size() >= MAX_OF_A_KIND) {
            return false;
        }
        standing.add(problem.subject());
        link.health().raise(problem.code(), problem.subject(), problem.problem(), problem.advice());
        return true;
    }

    private void clear(String code, String subject) {
        subjects.computeIfAbsent(code, unused -> new HashSet<>()).remove(subject);
        link.health().clear(code, subject);
    }
}
