/**
 * Our RTPS participant in one domain, which joins sockets and discovery and takes incoming messages apart. Start at
 * {@code Participant}. {@code MessageReceiver} is where every datagram enters.
 */
@NullMarked
package org.skybridge.dds.participant;

import org.jspecify.annotations.NullMarked;
