/**
 * The far ends that an engine sees, and the rule by which one moves to another path and keeps its session. Start at
 * {@link org.skybridge.link.peer.PeerTable}.
 */
@NullMarked
package org.skybridge.link.peer;

import org.jspecify.annotations.NullMarked;
