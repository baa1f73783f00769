/**
 * A participant's UDP sockets, and the gathering and pacing of what it sends to one remote port. Start at {@code
 * ParticipantSockets} for ports and multicast, and at {@code Outbox} for datagrams.
 */
@NullMarked
package org.skybridge.dds.transport;

import org.jspecify.annotations.NullMarked;
