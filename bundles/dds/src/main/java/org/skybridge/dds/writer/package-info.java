/**
 * Our RTPS writers: their history, first transmissions, heartbeats and repairs. Start at {@code StatefulWriter}. It has
 * a {@code ReaderGroup} for each remote port, which times the heartbeats. That has a {@code ReaderProxy} for each
 * reader, which does the repairs.
 */
@NullMarked
package org.skybridge.dds.writer;

import org.jspecify.annotations.NullMarked;
