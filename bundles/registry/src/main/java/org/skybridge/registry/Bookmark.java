package org.skybridge.registry;

import java.util.concurrent.atomic.AtomicLong;

/**
 * A reader's place, kept while the registry is replaced.
 *
 * @param cursor the reader's own, not a copy: a read that was under way during the hand-over still moves it
 * @param depth what the reader had reserved
 */
record Bookmark(String reader, AtomicLong cursor, int depth) {}
