/** Turns mavlink-routerd's command line and files into a gateway file. Start at {@code Conversion}. */
@NullMarked
package org.skybridge.mavlink.dropin;

import org.jspecify.annotations.NullMarked;
