/**
 * Finding participants (SPDP) and endpoints (SEDP), announcing ours, and matching the two. The work runs in short steps
 * between samples. Start at {@code ParticipantDiscovery}, then {@code EndpointDiscovery}. {@code Compatibility} decides
 * what matches.
 */
@NullMarked
package org.skybridge.dds.discovery;

import org.jspecify.annotations.NullMarked;
