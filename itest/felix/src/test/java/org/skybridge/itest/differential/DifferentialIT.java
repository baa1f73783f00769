package org.skybridge.itest.differential;

import org.junit.Rule;
import org.junit.Test;
import org.skybridge.itest.Namespaces;

/** Runs {@link Comparison} where its multicast and its interfaces reach nothing. */
public class DifferentialIT {
    @Rule
    public final Namespaces namespaces = new Namespaces();

    @Test
    public void everyFreshCommandArrivesAndNoOldOne() throws InterruptedException {
        namespaces.run(Comparison.class);
    }
}
