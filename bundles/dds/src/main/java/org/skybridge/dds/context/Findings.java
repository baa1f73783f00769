package org.skybridge.dds.context;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Health;
import org.skybridge.internal.support.FindingSet;

/** A link's findings. Their number is bounded, since other participants decide how many there are. */
public final class Findings {
    private static final int CAPACITY = 256;

    /** What is wrong, in the terms of {@link Health#raise}. */
    public record Problem(String code, String subject, String problem, String advice) {
        private void raiseIn(FindingSet set) {
            set.raise(code, subject, problem, advice);
        }
    }

    private final FindingSet states;
    private final FindingSet events;

    Findings(Health health) {
        states = new FindingSet(health, CAPACITY);
        events = new FindingSet(health, CAPACITY);
    }

    /** Puts one problem, or none, in the place of another. Returns the one that now stands. */
    public @Nullable Problem replace(@Nullable Problem old, @Nullable Problem fresh) {
        if (old != null && !old.equals(fresh)) {
            states.clear(old.code(), old.subject());
        }
        if (fresh != null && !Objects.equals(old, fresh)) {
            fresh.raiseIn(states);
        }
        return fresh;
    }

    /** Raises a problem that stands until it has not been seen between two calls of {@link #clearUnseen}. */
    public void seen(Problem problem) {
        problem.raiseIn(events);
    }

    public void clearUnseen() {
        events.clearUnrenewed();
    }
}
