/**
 * {@code sky:record}: follows topics and writes them to a file. Start at {@code Recorder}, then {@code Recording}. It
 * and {@code replay} use {@code mcap}.
 */
@NullMarked
package org.skybridge.record;

import org.jspecify.annotations.NullMarked;
