/**
 * How the gateway's topics and services are written in Zenoh, mostly by rmw_zenoh's conventions: keys, liveliness
 * tokens, attachments and values. These classes only convert. Start at {@code TopicKeys}.
 */
@NullMarked
package org.skybridge.zenoh.mapping;

import org.jspecify.annotations.NullMarked;
