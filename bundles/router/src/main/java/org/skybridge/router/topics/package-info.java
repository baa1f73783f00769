/**
 * Works out which routes of samples exist, and opens the endpoints that they need on networks. It runs when something
 * is declared or the plan changes, never for a sample. Start at {@link org.skybridge.router.topics.TopicResolver}.
 */
@NullMarked
package org.skybridge.router.topics;

import org.jspecify.annotations.NullMarked;
