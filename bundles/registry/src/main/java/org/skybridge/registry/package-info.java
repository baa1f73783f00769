/**
 * Topic nodes: a ring and a generation for each, and a cursor for each reader. Start at {@code TopicRegistry}, then
 * {@code TopicNode}.
 */
@NullMarked
package org.skybridge.registry;

import org.jspecify.annotations.NullMarked;
