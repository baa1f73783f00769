/**
 * Who a device is, and whether it is served: its names, its liveness, and its claim on a vehicle's commands. Reboots
 * and second vehicles are judged here and nowhere else. Start at {@link org.skybridge.router.vehicles.VehicleClaims}.
 */
@NullMarked
package org.skybridge.router.vehicles;

import org.jspecify.annotations.NullMarked;
