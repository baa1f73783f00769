/**
 * The library of message types, and {@code skybridge types}. Start at {@code TypeLibrary}. It uses {@code files} and
 * {@code cdr}, which both use {@code definition}.
 */
@NullMarked
package org.skybridge.types;

import org.jspecify.annotations.NullMarked;
