/**
 * The {@code sky:} commands. Each runs on its client's thread and reads snapshots from {@code Services}. Start at
 * {@code SkyCommands}, which says how to add one.
 */
@NullMarked
package org.skybridge.shell.commands;

import org.jspecify.annotations.NullMarked;
