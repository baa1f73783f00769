/**
 * Our RTPS writers: their history, first transmissions, heartbeats and repairs. Start at {@code StatefulWriter}. It has
 * a {@code ReaderGroup} for each remote port, and that a {@code ReaderProxy} for each reader.
 */
@NullMarked
package org.skybridge.dds.writer;

import org.jspecify.annotations.NullMarked;
