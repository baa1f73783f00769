package org.skybridge.itest;

import org.junit.Rule;
import org.junit.Test;

/** Runs the tests that change interfaces and mounts, in namespaces of their own that lead nowhere. */
public class IsolatedIT {
    @Rule
    public final Namespaces namespaces = new Namespaces();

    @Test
    public void twoHosts() throws InterruptedException {
        namespaces.run(TwoHosts.class);
    }

    @Test
    public void badDisks() throws InterruptedException {
        namespaces.run(BadDisks.class);
    }
}
