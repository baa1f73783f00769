package org.skybridge.zenoh;

import java.util.concurrent.TimeUnit;
import org.skybridge.zenoh.codec.KeyExpr;

/**
 * Tells a dead vehicle from a quiet one, whose signs of life come up to 7 s apart. zenoh-pico ends even a query that it
 * has no queryable for, so such a query is the probe. Counting probes, and not the time, keeps a stall of the gateway
 * from being taken for the vehicle's.
 */
final class Pulse implements Declaration.Local {
    static final long PERIOD_NS = TimeUnit.MILLISECONDS.toNanos(500);

    /** Three seconds' worth. */
    private static final int MAX_UNANSWERED = 6;

    /** No wildcard matches it. */
    private static final KeyExpr PROBE = KeyExpr.of("@probe");

    private final Face face;
    private final Queries queries;
    private long heardNs;
    private int silentPeriods;
    private int trialsLeft = MAX_UNANSWERED;

    /** One that never does (zenoh-pico 1.4, or a build with no queryables) lives for as long as its session. */
    private boolean answers;

    Pulse(Face face, Queries queries) {
        this.face = face;
        this.queries = queries;
    }

    /** Once in each period. */
    void take() {
        silentPeriods = face.heardNs == heardNs ? silentPeriods + 1 : 0;
        heardNs = face.heardNs;
        if (answers ? silentPeriods > 0 : trialsLeft > 0) {
            trialsLeft = Math.max(0, trialsLeft - 1);
            queries.ask(face, PROBE, "", this);
        }
    }

    boolean hasStopped() {
        return answers && silentPeriods >= MAX_UNANSWERED;
    }

    @Override
    public void onFinal() {
        answers = true;
    }
}
