/**
 * Who a device is, and whether it is served: its names, its liveness, and its claim on a vehicle's commands. Reboots
 * and second vehicles are judged here and nowhere else. Start at {@link org.skybridge.router.vehicles.VehicleClaims}.
 * {@code DeviceLiveness} has the time after which a device counts as silent, and so loses its claim.
 */
@NullMarked
package org.skybridge.router.vehicles;

import org.jspecify.annotations.NullMarked;
