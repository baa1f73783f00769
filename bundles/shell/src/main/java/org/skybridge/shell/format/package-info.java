/**
 * Turns values into text and back: quantities, JSON, samples and the live view. Nothing here uses a service. Start at
 * {@code Formats}.
 */
@NullMarked
package org.skybridge.shell.format;

import org.jspecify.annotations.NullMarked;
