package org.skybridge.link.diagnosis;

import java.nio.ByteBuffer;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Framing;
import org.skybridge.api.wire.Medium;
import org.skybridge.internal.support.FindingSet;
import org.skybridge.link.context.LinkScope;

/** Watches a wire for what keeps data from flowing on it, and raises a finding that says which it is. */
public final class LineMonitor {
    private static final long WINDOW_NS = 2_000_000_000L;
    private static final long NO_BYTES_NS = 5_000_000_000L;
    private static final int SAMPLE_BYTES = 2048;
    private static final double SATURATED = 0.9;

    private final LinkScope link;
    private final MonitoredLine wire;
    private final BaudSearch baudSearch;
    private final FindingSet finding;

    /** The first bytes of a window in which no session has spoken. */
    private final ByteBuffer sample = ByteBuffer.allocate(SAMPLE_BYTES);

    private long windowNs;
    private long lastBytesNs;
    private long bytesIn;
    private long bytesOut;
    private boolean sessionHeard;
    private boolean framed;
    private String foreign = "";

    public LineMonitor(LinkScope link, MonitoredLine wire) {
        this.link = link;
        this.wire = wire;
        baudSearch = new BaudSearch(link, wire);
        finding = new FindingSet(link.health, 1);
        windowNs = lastBytesNs = link.loop.nowNs();
    }

    public void read(ByteBuffer bytes, int offset, int count) {
        bytesIn += count;
        if (!sessionHeard) {
            int kept = Math.min(count, sample.remaining());
            sample.put(sample.position(), bytes, offset, kept).position(sample.position() + kept);
        }
    }

    public void wrote(int count) {
        bytesOut += count;
    }

    /** A frame of a session came. */
    public void sessionHeard() {
        sessionHeard = true;
        baudSearch.onFrame();
    }

    /** A whole frame came from outside any session. */
    public void onStrayFrame(ByteBuffer frame) {
        baudSearch.onFrame();
        if (!framed) {
            framed = true;
            foreign = ProtocolDetector.ofFrame(frame, link);
        }
    }

    public void review(long nowNs, boolean hasSessions) {
        baudSearch.review(nowNs, bytesIn > 0);
        long lengthNs = nowNs - windowNs;
        if (lengthNs < WINDOW_NS) {
            return;
        }
        if (bytesIn > 0) {
            lastBytesNs = nowNs;
            diagnose(Math.max(bytesIn, bytesOut) * 1e9 / (double) lengthNs);
        } else {
            diagnoseSilence(nowNs, hasSessions);
        }
        windowNs = nowNs;
        bytesIn = 0;
        bytesOut = 0;
        sessionHeard = false;
        framed = false;
        foreign = "";
        sample.clear();
    }

    /**
     * A device in session may have nothing to say for long; one that was streaming is its protocol's to miss. Ground
     * stations come and go, so of the wires that forward frames only a serial line is missed.
     */
    private void diagnoseSilence(long nowNs, boolean hasSessions) {
        boolean expectsBytes = link.forwardsFrames ? wire.address().medium() == Medium.SERIAL : !hasSessions;
        if (expectsBytes && nowNs - lastBytesNs >= NO_BYTES_NS) {
            raise("no_bytes", "no bytes arrive at " + wire.address().uri(), adviceOnSilence());
        } else {
            finding.clear("line_saturated", wire.address().uri().target());
        }
    }

    private void diagnose(double bytesPerSecond) {
        LinkUri at = wire.address().uri();
        String framing = sessionHeard
                ? ""
                : ProtocolDetector.ofBytes(
                        sample.flip(), link.services.providers, wire.address().framing());

        if (framing.equals(Framing.MAVLINK)) {
            raise(
                    "mavlink",
                    insteadOfOwn("MAVLink"),
                    "Turn MAVLink off on this port and the DDS client on (PX4: MAV_n_CONFIG and UXRCE_DDS_CFG), use another port, or give this link 'protocol: mavlink'.");
        } else if (!framing.isEmpty() || (!sessionHeard && !foreign.isEmpty())) {
            String other = framing.isEmpty() ? "traffic for " + foreign : framing + " framing";
            raise(
                    "other_protocol",
                    insteadOfOwn(other),
                    "Change this link's protocol or framing to match, or use another port.");
        } else if (!sessionHeard && !framed) {
            raise("noise", "bytes arrive at " + at + ", but no frames", adviceOnNoise());
        } else if (wire.bytesPerSecond() > 0 && isNearLineRate(bytesPerSecond / (double) wire.bytesPerSecond())) {
            raise(
                    "line_saturated",
                    at + " is full " + (bytesIn > bytesOut ? "from" : "towards") + " the device",
                    "Raise the baud rate on both sides, or send less: fewer topics, or a rate_limit on the fast ones.");
        } else {
            close();
        }
    }

    private String insteadOfOwn(String traffic) {
        return traffic + " arrives at " + wire.address().uri() + ", not " + link.protocol.name();
    }

    /** Far above it, the port is no real line, and its rate says nothing. */
    private static boolean isNearLineRate(double load) {
        return load >= SATURATED && load <= 1.1;
    }

    private String adviceOnSilence() {
        if (wire.address().medium() == Medium.SERIAL) {
            return "Check that the device is powered and its client started on this port, and that TX and RX are crossed.";
        }
        return wire.listens()
                ? "Check that the device's client is started with this host and port. A listener on 127.0.0.1 hears only this host."
                : "Check that the other side runs at that address, and speaks this protocol.";
    }

    private String adviceOnNoise() {
        if (link.forwardsFrames && wire.address().medium() != Medium.SERIAL) {
            return "Check what sends to this port, and the baud rate of any serial line that is forwarded here.";
        }
        return wire.address().medium() == Medium.SERIAL
                ? "The baud rates likely differ: set the device's, or use baud=auto. Otherwise check the wiring and the ground."
                : "If a serial line is forwarded here, add ?framing=serial to the address.";
    }

    private void raise(String code, String problem, String advice) {
        finding.raise(code, wire.address().uri().target(), problem, advice);
    }

    public LinkUri withFoundBaud() {
        return baudSearch.describe();
    }

    /** Withdraws its finding. */
    public void close() {
        finding.close();
    }
}
