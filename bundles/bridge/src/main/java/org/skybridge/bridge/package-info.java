/** Compiles the gateway file to a plan, and keeps the running plan in step with it. */
@NullMarked
package org.skybridge.bridge;

import org.jspecify.annotations.NullMarked;
