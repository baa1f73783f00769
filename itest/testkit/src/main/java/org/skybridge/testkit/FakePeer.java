package org.skybridge.testkit;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.skybridge.api.health.DropReport;
import org.skybridge.api.link.Peer;
import org.skybridge.api.wire.Medium;

/** A peer that keeps the frames sent to it. */
public final class FakePeer implements Peer {
    public final Queue<byte[]> sent = new ArrayDeque<>();
    public Medium medium = Medium.DATAGRAM;
    public int room = Integer.MAX_VALUE;
    public boolean hungUp;
    public boolean fails;
    public boolean held;
    public String identity = "";
    public boolean paused;
    public long stallNs;

    /** Off, it only counts, and so allocates nothing. */
    public boolean keeps = true;

    public long frames;

    /** Of the last frame that carried a sample. */
    public long expiresNs;

    public DropReport report;
    public int samples;

    private final String address;
    private Object session;

    public FakePeer(String address) {
        this.address = address;
    }

    @Override
    public String address() {
        return address;
    }

    @Override
    public Medium medium() {
        return medium;
    }

    @Override
    public String identity() {
        return identity;
    }

    @Override
    public void pauseInput(boolean pause) {
        paused = pause;
    }

    @Override
    public void allowStall(long nanos) {
        stallNs = nanos;
    }

    @Override
    public int room() {
        return held ? 0 : room;
    }

    @Override
    public void holdSamples(boolean hold) {
        held = hold;
    }

    @Override
    public boolean send(ByteBuffer frame) {
        if (fails) {
            return false;
        }
        frames++;
        if (keeps) {
            byte[] bytes = new byte[frame.remaining()];
            frame.get(frame.position(), bytes);
            sent.add(bytes);
        }
        return true;
    }

    @Override
    public boolean send(ByteBuffer frame, long expiresNs, DropReport report, int samples) {
        this.samples = samples;
        this.expiresNs = expiresNs;
        this.report = report;
        return send(frame);
    }

    @Override
    public Object session() {
        return session;
    }

    @Override
    public void session(Object session) {
        this.session = session;
        held = false;
    }

    @Override
    public void hangUp() {
        hungUp = true;
    }
}
