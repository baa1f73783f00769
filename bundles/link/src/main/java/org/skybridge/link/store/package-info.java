/**
 * Saves sessions and their retained samples for the next engine or process. Start at {@link
 * org.skybridge.link.store.SessionFolder}.
 */
@NullMarked
package org.skybridge.link.store;

import org.jspecify.annotations.NullMarked;
