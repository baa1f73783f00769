/** The {@code sky:} commands, and Gogo over a Unix socket. Commands run on their own threads, and read snapshots. */
@NullMarked
package org.skybridge.shell;

import org.jspecify.annotations.NullMarked;
