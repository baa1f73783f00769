/**
 * Our RTPS readers: ordering, reassembly, requests for repair, and the age of a sample. Start at {@code WriterProxy},
 * of which a {@code StatefulReader} has one for each remote writer.
 */
@NullMarked
package org.skybridge.dds.reader;

import org.jspecify.annotations.NullMarked;
