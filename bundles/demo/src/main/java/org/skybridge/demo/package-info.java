/** The program {@code demo}. */
@NullMarked
package org.skybridge.demo;

import org.jspecify.annotations.NullMarked;
