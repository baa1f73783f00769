/**
 * Wires translation to the gateway file, and has {@code skybridge types diff}. Start at {@code TranslateComponent}. Each of
 * {@code route}, {@code device}, {@code compile}, {@code program} and {@code rule} uses only those after it.
 */
@NullMarked
package org.skybridge.translate;

import org.jspecify.annotations.NullMarked;
