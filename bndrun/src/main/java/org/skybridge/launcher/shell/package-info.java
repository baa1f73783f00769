/**
 * The client of a gateway's shell socket: one command, a script or a prompt. Start at {@code ShellCommand}.
 */
@NullMarked
package org.skybridge.launcher.shell;

import org.jspecify.annotations.NullMarked;
