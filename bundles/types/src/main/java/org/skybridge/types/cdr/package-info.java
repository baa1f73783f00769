/**
 * Types whose nested types have been looked up: their CDR encoding, size and hash. Start at {@code Struct}.
 */
@NullMarked
package org.skybridge.types.cdr;

import org.jspecify.annotations.NullMarked;
