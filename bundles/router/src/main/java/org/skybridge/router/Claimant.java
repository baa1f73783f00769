package org.skybridge.router;

import java.util.Map;
import java.util.function.Consumer;
import org.skybridge.api.plan.Rule;

/** Renews a device's claims on commands that reach it by no route of samples: calls, or what its own network brings. */
final class Claimant extends Anchor {
    private final RoutedDevice device;
    private final HeldClaims held;
    private final Consumer<HeldClaims> claiming;

    Claimant(RoutedDevice device, Resolver resolver, Consumer<HeldClaims> claiming) {
        super(resolver);
        this.device = device;
        this.claiming = claiming;
        held = new HeldClaims(device, resolver);
    }

    @Override
    Map<Leg, Rule> legs() {
        held.release();
        claiming.accept(held);
        return Map.of();
    }

    @Override
    void withdraw() {
        held.release();
        device.anchors.remove(this);
    }
}
