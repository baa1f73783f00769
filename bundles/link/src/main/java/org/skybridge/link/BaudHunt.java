package org.skybridge.link;

import java.util.List;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Transport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code baud=auto}: tries the usual rates in turn until a frame passes its check, and again when only noise comes. */
final class BaudHunt {
    static final List<String> RATES = List.of(
            "921600", "115200", "57600", "460800", "230400", "1000000", "1500000", "2000000", "3000000", "500000");

    private static final Logger LOG = LoggerFactory.getLogger(BaudHunt.class);

    /** A device that looks for its agent speaks once a second. */
    private static final long DWELL_NS = 1_200_000_000;

    private static final long LOSE_NS = 5_000_000_000L;

    private final LinkScope link;
private final MonitoredLine wire;
    private int index;
    private long sinceNs;
    private boolean framed;
    private boolean found;
    private boolean tuning;

    BaudHunt(LinkScope link, MonitoredLine wire) { this.link = link; this.wire = wire;
        sinceNs = link.loop.nowNs();
    }

    void onFrame() {
        framed = true;
    }

    void review(long nowNs, boolean bytesCome) {
        if (!wire.address().huntsBaud() || tuning) {
            return;
        }
        if (framed && !found) {
            found = true;
            LOG.info("{}: the device speaks at {} baud", link.name(), RATES.get(index));
        }
        if (framed || (found && !bytesCome)) {
            framed = false;
            sinceNs = nowNs;
        } else if (nowNs - sinceNs >= (found ? LOSE_NS : DWELL_NS)) {
            found = false;
            tryNext();
        }
    }

    private void tryNext() {
        Workshop shop = link.shop;
        Transport transport = shop.providers.transport(wire.address().uri().scheme());
        if (transport == null) {
            return;
        }
        index = (index + 1) % RATES.size();
        tuning = true;
        LinkUri next = wire.address().uri().with("baud", RATES.get(index));
        shop.offLoop(
                link.name() + " baud",
                () -> TransportCall.make(() -> transport.retune(next)),
                bytesPerSecond -> {
                    tuned();
                    wire.onBaudChanged(bytesPerSecond);
                },
                // The port does not do this rate, and stays at the one before.
                fault -> tuned());
    }

    private void tuned() {
        tuning = false;
        framed = false;
        sinceNs = link.loop.nowNs();
    }

    /** The wire's address, with the rate in place of {@code auto} once it is found. */
    LinkUri describe() {
        return found && wire.address().huntsBaud()
                ? wire.address().uri().with("baud", RATES.get(index))
                : wire.address().uri();
    }
}
