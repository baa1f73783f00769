/**
 * Runs a flat list of steps that turns one CDR layout into another. It knows no names. Start at {@code Program}.
 */
@NullMarked
package org.skybridge.translate.program;

import org.jspecify.annotations.NullMarked;
