package org.skybridge.link.diagnosis;

import org.skybridge.link.context.LinkAddress;

/** A wire, as its diagnosis sees it. */
public interface MonitoredLine {
    LinkAddress address();

    /** The rate that output is paced to, or 0. */
    long bytesPerSecond();

    /** Whether any device may reach it, and not only one. */
    boolean listens();

    /** The port now runs at another rate. A closed wire ignores this. */
    void onBaudChanged(long portBytesPerSecond);
}
