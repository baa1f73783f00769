package org.skybridge.link.wire;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.loop.Watch;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.PacketFormat;
import org.skybridge.api.wire.Port;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.link.context.LinkAddress;
import org.skybridge.link.output.LinePacer;
import org.skybridge.link.output.StreamChannels;
import org.skybridge.link.socket.Arrival;

/** A bus such as CAN. Each address with a session has a path; any other gets one for the one packet. */
final class PacketWire extends Wire {
    private static final int READS_PER_TURN = 64;

    private final StreamChannels channels;
    private final PacketFormat format;
    private final ByteBuffer in;
    private final ByteBuffer out;
    private final Arrival arrival;
    private final LinePacer pacer;
    private final Watch watch;
    private final Counter sendFailed;

    /** A bus has few devices, and a list finds one without boxing its address. */
    private final List<PacketPath> paths = new ArrayList<>();

    private boolean reading;

    PacketWire(WireOwner owner, LinkAddress address, Port.Packets port) throws IOException {
        super(owner, address, port);
        channels = StreamChannels.of(new Port.Device(port.file(), 0));
        format = port.format();
        in = ByteBuffer.allocateDirect(format.packetBytes()).order(ByteOrder.LITTLE_ENDIAN);
        out = ByteBuffer.allocateDirect(format.packetBytes()).order(ByteOrder.LITTLE_ENDIAN);
        arrival = new Arrival(link.loop);
        sendFailed = link.health.drops("send_failed");
        watch = link.watch("input", channels.selectable(), (readable, writable) -> read(READS_PER_TURN));
        pacer = new LinePacer(link);
        reconfigure();
    }

    private void read(int most) {
        if (reading) {
            return;
        }
        reading = true;
        try {
            for (int left = most; left > 0 && !isClosed(); left--) {
                if (channels.bytes().read(in.clear()) <= 0) {
                    arrival.drained();
                    break;
                }
                onPacket(in.flip(), arrival.stamp());
            }
        } catch (IOException e) {
            fail(UserFiles.reason(e));
        } finally {
            reading = false;
        }
    }

    private void onPacket(ByteBuffer packet, long receivedNs) {
        int from = format.unpack(packet);
        if (from != PacketFormat.FOREIGN) {
            link.health.bytesIn += packet.remaining();
            monitor.read(packet, packet.position(), packet.remaining());
            peers.onFrame(pathTo(from), packet, FrameCodec.NO_ADDRESS, receivedNs);
        }
    }

    private PacketPath pathTo(int far) {
        for (int i = 0; i < paths.size(); i++) {
            if (paths.get(i).far == far) {
                return paths.get(i);
            }
        }
        return new PacketPath(far);
    }

    @Override
    public PeerPath pathTo(String far, String near) {
        return pathTo(Integer.decode(far));
    }

    @Override
    public List<PeerPath> paths() {
        return List.copyOf(paths);
    }

    @Override
    public void drain() {
        read(DRAIN_READS);
    }

    @Override
    public void reconfigure() {
        pacer.rate(bytesPerSecond());
    }

    @Override
    void release() {
        watch.close();
        pacer.close();
        channels.close(link.services);
    }

    private final class PacketPath extends PeerPath {
        final int far;

        PacketPath(int far) {
            super(PacketWire.this);
            this.far = far;
        }

        @Override
        public String address() {
            return "0x" + Integer.toHexString(far);
        }

        @Override
        public int room() {
            return pacer.room();
        }

        @Override
        public boolean send(ByteBuffer frame, int station, long expiresNs, @Nullable DropReport report, int samples) {
            pacer.spend(frame.remaining());
            monitor.wrote(frame.remaining());
            try {
                if (format.pack(frame, far, out.clear()) && channels.bytes().write(out.flip()) > 0) {
                    link.health.framesOut++;
                    link.health.bytesOut += frame.remaining();
                    return true;
                }
            } catch (IOException e) {
                // The interface's queue is full, or it is down. This is counted below.
            }
            if (report != null && samples > 0) {
                report.dropped(DropReason.QUEUE_FULL, samples);
            } else {
                sendFailed.increment();
            }
            return false;
        }

        @Override
        public void inUse(boolean used) {
            paths.remove(this);
            if (used) {
                paths.add(this);
            }
        }
    }
}
