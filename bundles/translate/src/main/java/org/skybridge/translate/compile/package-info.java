/**
 * Compares two layouts and makes their program, off the loop. Start at {@code TranslationTable}.
 */
@NullMarked
package org.skybridge.translate.compile;

import org.jspecify.annotations.NullMarked;
