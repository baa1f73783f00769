package org.skybridge.link.diagnosis;

import java.util.List;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Transport;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.context.LinkScope;
import org.skybridge.link.context.TransportCall;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** {@code baud=auto}: tries the usual rates in turn until a frame passes its check, and again when only noise comes. */
public final class BaudSearch {

    private static final Logger LOG = LoggerFactory.getLogger(BaudSearch.class);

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

    BaudSearch(LinkScope link, MonitoredLine wire) {
        this.link = link;
        this.wire = wire;
        sinceNs = link.loop.nowNs();
    }

    void onFrame() {
        framed = true;
    }

    void review(long nowNs, boolean bytesCome) {
        if (!wire.address().searchesBaud() || tuning) {
            return;
        }
        if (framed && !found) {
            found = true;
            LOG.info(
                    "{}: the device speaks at {} baud",
                    link.name(),
                    candidate().parameters().get("baud"));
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
        Transport transport =
                link.services.providers.transport(wire.address().uri().scheme());
        if (transport == null) {
            return;
        }
        index++;
        tuning = true;
        LinkUri next = candidate();
        link.offLoop(
                "baud",
                () -> TransportCall.make(() -> transport.retune(next)),
                bytesPerSecond -> {
                    tuned();
                    wire.onBaudChanged(bytesPerSecond);
                },
                // The port does not do this rate, and stays at the one before.
                fault -> tuned());
    }

    private LinkUri candidate() {
        List<LinkUri> candidates = LinkAddress.candidates(wire.address().uri());
        return candidates.get(Math.floorMod(index, candidates.size()));
    }

    private void tuned() {
        tuning = false;
        framed = false;
        sinceNs = link.loop.nowNs();
    }

    /** The wire's address, with the rate in place of {@code auto} once it is found. */
    LinkUri describe() {
        return found ? candidate() : wire.address().uri();
    }
}
