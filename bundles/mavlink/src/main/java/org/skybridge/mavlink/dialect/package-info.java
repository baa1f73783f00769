/** The messages that are known: the built-in table, and dialects in XML. Start at {@code Dialect}. */
@NullMarked
package org.skybridge.mavlink.dialect;

import org.jspecify.annotations.NullMarked;
