/**
 * What the routing keeps: each session as a {@code Face}, with its declarations, interests, numbered keys and resolved
 * routes, and each unfinished {@code Query}. Start at {@code Face}.
 */
@NullMarked
package org.skybridge.zenoh.tables;

import org.jspecify.annotations.NullMarked;
