/**
 * What is known of other participants and their endpoints, and the interfaces through which our endpoints match them.
 * Start at {@code RemoteParticipant}.
 */
@NullMarked
package org.skybridge.dds.remote;

import org.jspecify.annotations.NullMarked;
