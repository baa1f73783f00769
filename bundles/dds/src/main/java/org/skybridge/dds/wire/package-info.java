/**
 * RTPS's bytes: GUIDs, submessages, parameter lists, and the announcements of participants and endpoints. Nothing here
 * keeps the state of a peer. Start at {@code Submessages} for the layouts, and at {@code EndpointData} for QoS.
 */
@NullMarked
package org.skybridge.dds.wire;

import org.jspecify.annotations.NullMarked;
