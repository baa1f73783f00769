package org.skybridge.sim;

import org.skybridge.api.plan.LinkUri;

/** A micro-ROS board on a slow serial line. Once it runs it only subscribes: it never pings, and never starts over. */
final class QuietBoard extends XrceDevice {
    static final String LINK = "board";
    static final String ADDRESS = "serial:/dev/ttyUSB0?pace=115200";

    QuietBoard(Scene scene) {
        super(scene, "board", LINK, LinkUri.parse(ADDRESS), 3, "");
    }

    @Override
    boolean watchesAgent() {
        return !isRunning();
    }
}
