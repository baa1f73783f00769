/**
 * The keys of a gateway file, their checks, and the plan that they give. Protocols and transports declare their own
 * options, so none is named here. Start at {@code Compilation}.
 */
@NullMarked
package org.skybridge.bridge.compile;

import org.jspecify.annotations.NullMarked;
