package org.skybridge.link;

/** A wire, as its diagnosis sees it. */
interface MonitoredLine {
Address address();

/** The rate that output is paced to, or 0. */
long bytesPerSecond();

/** Whether any device may reach it, and not only one. */
boolean listens();

boolean hasSessions();

/** The port now runs at another rate. A closed wire ignores this. */
void onBaudChanged(long portBytesPerSecond);
}
