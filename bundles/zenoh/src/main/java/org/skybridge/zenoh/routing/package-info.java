/**
 * Zenoh's routing among the sessions of one link: declarations, interests, samples and queries. Nothing here knows of
 * ROS. Start at {@code Broker}. The gateway takes part through a {@code Broker.Observer}, watches, and its own {@code
 * Declaration}s.
 */
@NullMarked
package org.skybridge.zenoh.routing;

import org.jspecify.annotations.NullMarked;
