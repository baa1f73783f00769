/**
 * {@code skybridge demo}: a simulated vehicle whose samples pass through the gateway. Start at {@code Demo}.
 */
@NullMarked
package org.skybridge.demo;

import org.jspecify.annotations.NullMarked;
