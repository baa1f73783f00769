package org.skybridge.sim;

/** A promise that the gateway has broken. */
record Violation(Kind kind, String what) {
    /** The checks; docs/testing.md explains each. */
    enum Kind {
        DAMAGED,
        REPEATED_OR_REORDERED,
        LOST,
        UNCOUNTED,
        STALE,
        MISADDRESSED,
        STUCK,
        SESSION_LOST,
        CHANGED_BY_BAD_FILE,
        FAULT,
        LEAK
    }

    @Override
    public String toString() {
        return kind + ": " + what;
    }
}
