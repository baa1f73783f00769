package org.skybridge.sim;

import java.util.List;
import org.skybridge.api.plan.LinkUri;

/** A second vehicle with the first one's firmware. It may get the commands only if the first may have been lost. */
final class Intruder extends XrceDevice {
    static final String LINK = "spare";

    private final Party vehicle;

    Intruder(Scene scene, LinkUri address, Party vehicle) {
        super(scene, "intruder", LINK, address, 1, "");
        this.vehicle = vehicle;
        shaken = true;
    }

    @Override
    List<Flow> read() {
        return vehicle.read().stream()
                .filter(flow -> !(flow.source instanceof PicoDevice))
                .toList();
    }

    @Override
    boolean mayGet(Flow flow) {
        return flow.sink == vehicle && vehicle.shaken;
    }
}
