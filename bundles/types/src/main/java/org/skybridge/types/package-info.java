/** Reads {@code .msg} and {@code .srv} files, and gives their sizes, hashes and CDR values. */
@NullMarked
package org.skybridge.types;

import org.jspecify.annotations.NullMarked;
