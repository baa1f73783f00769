/**
 * The MCAP file format, as {@code docs/formats.md} describes it. Start at {@code McapWriter} or {@code RecordCursor}.
 */
@NullMarked
package org.skybridge.record.mcap;

import org.jspecify.annotations.NullMarked;
