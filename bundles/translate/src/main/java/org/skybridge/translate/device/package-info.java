/**
 * Learns which layout a device has for each type. On the loop. Start at {@code DeviceLayouts}.
 */
@NullMarked
package org.skybridge.translate.device;

import org.jspecify.annotations.NullMarked;
