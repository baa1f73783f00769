/**
 * What every command has around it: its {@code StateFolder}, its log ({@code LogWriter}), and the {@code Failure} that
 * ends it with one message.
 */
@NullMarked
package org.skybridge.launcher.process;

import org.jspecify.annotations.NullMarked;
