/**
 * One session with one peer: handshake, lease, sequence numbers, batches, fragments, send queues and limits. Start at
 * {@code ZenohSession}. Network messages go up through a {@code MessageHandler}, and come down through the {@code
 * SessionSender}. {@code ZenohOptions} reads the link's keys; the default lease is the session's.
 */
@NullMarked
package org.skybridge.zenoh.session;

import org.jspecify.annotations.NullMarked;
