/**
 * {@code sky:record} and the key {@code record} of the gateway file. Start at {@code GatewayRecorder}.
 */
@NullMarked
package org.skybridge.record;

import org.jspecify.annotations.NullMarked;
