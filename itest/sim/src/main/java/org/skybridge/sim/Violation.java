package org.skybridge.sim;

/** A promise that the gateway has broken. */
record Violation(Kind kind, String what) {
    /** The checks. PlantedFaultsTest breaks the product to show that they catch what they should. */
    enum Kind {
        /** A sample arrives changed. */
        DAMAGED,
        /** A sample arrives twice, or after a later one of its writer. */
        REPEATED_OR_REORDERED,
        /** A sample is missing that no fault, depth or age excuses. Line faults excuse no reliable XRCE or DDS one. */
        LOST,
        /** More samples were read and never written than their links count as dropped. */
        UNCOUNTED,
        /** A device can act on a sample only past max_age, or the sample is from before the subscription. */
        STALE,
        /** A sample reaches another device or topic, returns to its source, or crosses with no route. */
        MISADDRESSED,
        /** A topic does not flow within 30 s of the healing. */
        STUCK,
        /** A device has to connect again without cause. */
        SESSION_LOST,
        /** A bad file is applied. */
        CHANGED_BY_BAD_FILE,
        /** An exception or error is logged. */
        FAULT,
        /** A buffer is not given back. */
        LEAK
    }

    @Override
    public String toString() {
        return kind + ": " + what;
    }
}
