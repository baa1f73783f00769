/**
 * Reads MCAP files, SQLite bags and PX4 logs, in one form. Start at {@code Bag}.
 */
@NullMarked
package org.skybridge.record.bag;

import org.jspecify.annotations.NullMarked;
