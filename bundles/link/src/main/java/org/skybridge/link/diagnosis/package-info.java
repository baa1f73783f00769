/**
 * Finds out why no data flows on an open port: silence, noise, another protocol, a wrong baud rate or a full line.
 * Start at {@link org.skybridge.link.diagnosis.LineMonitor}.
 */
@NullMarked
package org.skybridge.link.diagnosis;

import org.jspecify.annotations.NullMarked;
