/** The command line, and the process around the framework: state folder, deployment, logs and the shell's client. */
@NullMarked
package org.skybridge.launcher;

import org.jspecify.annotations.NullMarked;
