/**
 * The way of a sample: into its topic's node, and along each route's queue to a sink. Age, rate and depth are enforced
 * here. Start at {@link org.skybridge.router.forwarding.TopicSource}, then read {@link
 * org.skybridge.router.forwarding.SampleRoute}.
 */
@NullMarked
package org.skybridge.router.forwarding;

import org.jspecify.annotations.NullMarked;
