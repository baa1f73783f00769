package org.skybridge.sim.machine;

/** A virtual channel, as the selector sees it. */
interface Ready {
    int readyOps();
}
