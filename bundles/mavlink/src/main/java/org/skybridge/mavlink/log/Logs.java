package org.skybridge.mavlink.log;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.Finding;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.internal.core.FindingSource;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.text.Words;
import org.skybridge.mavlink.dialect.Frame;
import org.skybridge.mavlink.dialect.Message;
import org.skybridge.mavlink.routing.MavlinkNetwork;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the telemetry log, and asks one vehicle for its flight log. On the loop, but for {@link #findings} and {@link #close}. */
public final class Logs implements MavlinkNetwork.Observer, FindingSource, Handle {
    private static final Logger LOG = LoggerFactory.getLogger(Logs.class);
    private static final long SECOND_NS = 1_000_000_000;
    /** A stream that has been silent for this long has ended. A file that failed is also tried again after it. */
    private static final long SILENT_NS = 5 * SECOND_NS;

    private static final long UNANSWERED_NS = 15 * SECOND_NS;
    private static final long STANDS_NS = 60 * SECOND_NS;
    private static final int ARMED = 0x80;

    private record Problem(Finding finding, long untilNs) {}

    private final Loop loop;
    private final MavlinkNetwork network;
    private final LogSettings settings;
    private final LogFolder folder;
    private final LogClient client;
    private final Task review;
    private final List<LogFile> files = new ArrayList<>();
    private final Map<String, Problem> problems = new LinkedHashMap<>();
    /** The time, big-endian, and then the frame. */
    private final ByteBuffer entry = ByteBuffer.allocate(Long.BYTES + Frames.MAX_BYTES);

    private volatile List<Finding> findings = List.of();

    private @Nullable LogFile telemetry;
    private @Nullable FlightLog flight;
    private boolean armed;
    private long heartbeatNs;
    private long streamNs;
    /** Since when the flight log has been asked for in vain, or 0. */
    private long askedNs;

    private long retryAtNs;

    public Logs(Loop loop, MavlinkNetwork network, LogSettings settings) {
        this.loop = loop;
        this.network = network;
        this.settings = settings;
        folder = new LogFolder(settings);
        client = new LogClient(loop, network, this::record);
        review = loop.task("mavlink log", this::review);
        review.at(loop.nowNs() + SECOND_NS);
        network.observe(this);
    }

    public LogSettings settings() {
        return settings;
    }

    private boolean isWanted() {
        return (armed || !settings.whileArmed()) && loop.nowNs() >= retryAtNs;
    }

    @Override
    public boolean onFrame(Frame frame, @Nullable Message message, MavlinkNetwork.Origin origin) {
        int source = frame.source;
        int vehicle = client.vehicle;
        if (origin == MavlinkNetwork.Origin.AUTOPILOT
                && frame.id == Message.HEARTBEAT
                && (vehicle == 0 ? settings.system() == 0 || settings.system() == source >> 8 : vehicle == source)) {
            onHeartbeat(source, frame.field(5), (frame.field(6) & ARMED) != 0);
        }
        if (telemetry == null && settings.telemetry() && isWanted()) {
            telemetry = open("tlog");
        }
        record(frame);
        boolean ours = message != null && message.target(frame) == client.address();
        // ArduPilot sends its blocks as a component of their own.
        if (ours
                && origin != MavlinkNetwork.Origin.RIVAL
                && source >> 8 == client.vehicle >> 8
                && flight != null
                && flight.onFrame(frame)) {
            streamNs = loop.nowNs();
            askedNs = 0;
        }
        return ours;
    }

    private void onHeartbeat(int source, int autopilot, boolean isArmed) {
        boolean changed = client.vehicle == 0 || armed != isArmed;
        if (client.vehicle == 0) {
            flight = flightLogOf(autopilot);
        }
        client.vehicle = source;
        armed = isArmed;
        heartbeatNs = loop.nowNs();
        if (changed) {
            review.at(heartbeatNs);
        }
    }

    private @Nullable FlightLog flightLogOf(int autopilot) {
        boolean auto = settings.flight() == LogSettings.Flight.AUTO;
        if (auto ? autopilot == MavlinkNetwork.PX4 : settings.flight() == LogSettings.Flight.PX4) {
            return new ULogStream(client, () -> open("ulg"));
        }
        if (auto ? autopilot == MavlinkNetwork.ARDUPILOT : settings.flight() == LogSettings.Flight.ARDUPILOT) {
            return new DataFlashStream(client, () -> open("bin"));
        }
        return null;
    }

    private void record(Frame frame) {
        if (telemetry != null) {
            // MAVProxy reads the two lowest bits as a link's number.
            entry.clear()
                    .putLong((loop.wallNs(frame.receivedNs) / 1000) & ~3L)
                    .put(frame.bytes, frame.at, frame.length);
            telemetry.append(entry, 0, entry.position());
        }
    }

    private LogFile open(String extension) {
        LogFile file = new LogFile(folder, extension);
        files.add(file);
        return file;
    }

    private void review() {
        long nowNs = loop.nowNs();
        review.at(nowNs + SECOND_NS);
        for (LogFile file : List.copyOf(files)) {
            check(file, nowNs);
        }
        if (!isWanted()) {
            stop();
        } else if (flight != null) {
            keepStreaming(flight, nowNs);
        }
        problems.values().removeIf(problem -> nowNs > problem.untilNs());
        findings = problems.values().stream().map(Problem::finding).toList();
    }

    private void check(LogFile file, long nowNs) {
        if (file.isFinished()) {
            files.remove(file);
        }
        if (!file.fault.isEmpty()) {
            files.remove(file);
            retryAtNs = nowNs + SILENT_NS;
            raise(
                    "log_not_written",
                    "MAVLink's logs cannot be written: " + file.fault,
                    "Make room, or make the folder writable. The gateway keeps trying; forwarding is not affected.",
                    3 * SILENT_NS);
        } else if (file.overflows > 0) {
            raise(
                    "log_too_slow",
                    "the disk is too slow for MAVLink's logs, and " + Words.count(file.overflows, "piece")
                            + " did not fit the buffer",
                    "Use a faster disk, or log less.",
                    STANDS_NS);
            file.overflows = 0;
        } else if (file.lacksSpace) {
            raise(
                    "log_space",
                    "less than min_free is left, although all older logs are deleted",
                    "Make room on the disk. The open logs are still written.",
                    2 * SECOND_NS);
        }
    }

    private void keepStreaming(FlightLog log, long nowNs) {
        if (client.isTaken()) {
            client.takeFreeId();
            // The stream is addressed to the old id, so it starts again under the new one.
            if (!client.isTaken() && (log.file != null || askedNs != 0)) {
                log.stop();
            }
        } else if (log.file != null) {
            if (nowNs - streamNs > SILENT_NS) {
                log.stop();
            }
        } else if (nowNs - heartbeatNs > SILENT_NS) {
            askedNs = 0;
        } else {
            askedNs = askedNs == 0 ? nowNs : askedNs;
            log.request();
            if (nowNs - askedNs > UNANSWERED_NS) {
                raise(
                        "log_not_streamed",
                        "system " + (client.vehicle >> 8) + " does not stream its flight log",
                        log.advice(),
                        2 * SECOND_NS);
            }
        }
    }

    private void raise(String code, String problem, String advice, long standsNs) {
        Finding finding = new Finding("", code, settings.folder().toString(), problem, advice);
        if (problems.put(code, new Problem(finding, loop.nowNs() + standsNs)) == null) {
            LOG.warn("{}: {}. {}", settings.folder(), problem, advice);
        }
    }

    @Override
    public List<Finding> findings() {
        return findings;
    }

    @Override
    public void onClosing(int system) {
        if (system == client.vehicle >> 8) {
            stopFlightLog();
        }
    }

    private void stopFlightLog() {
        if (flight != null && (flight.file != null || askedNs != 0)) {
            flight.stop();
        }
        askedNs = 0;
    }

    private void stop() {
        stopFlightLog();
        if (telemetry != null) {
            telemetry.close();
        }
        telemetry = null;
    }

    /** Waits until the files are whole. Not on the loop. */
    @Override
    public void close() {
        List<LogFile> closing = loop.call("stop MAVLink's logs", () -> {
            network.observe(null);
            review.close();
            stop();
            return List.copyOf(files);
        });
        try {
            for (LogFile file : closing) {
                file.awaitFinished();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
