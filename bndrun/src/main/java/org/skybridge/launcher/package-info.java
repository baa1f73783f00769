/**
 * The program {@code skybridge}. Start at {@code Main}, which picks the command, then {@code Launch}, which runs a
 * gateway from start to stop. It uses {@code options}, {@code framework} and {@code shell}, which all use
 * {@code process}.
 */
@NullMarked
package org.skybridge.launcher;

import org.jspecify.annotations.NullMarked;
