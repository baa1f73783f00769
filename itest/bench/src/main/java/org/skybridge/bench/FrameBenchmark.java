package org.skybridge.bench;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Random;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.skybridge.api.wire.FrameCodec;
import org.skybridge.api.wire.FrameHandler;
import org.skybridge.frame.XrceSerialFraming;

/** The XRCE serial decoder beside a table-driven CRC pass, each over the same 4 kB of frames. */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
public class FrameBenchmark implements FrameHandler {
    @Param({"76", "500"})
    public int frameBytes;

    private final ByteBuffer line = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
    private final char[] table = new char[256];
    private final FrameCodec decoder = new XrceSerialFraming().newCodec(false, this);
    private int length;
    private long frames;

    @Setup
    public void fill() {
        FrameCodec encoder = new XrceSerialFraming().newCodec(true, this);
        Random random = new Random(1);
        byte[] frame = new byte[frameBytes];
        do {
            random.nextBytes(frame);
        } while (encoder.encode(ByteBuffer.wrap(frame), FrameCodec.NO_ADDRESS, line));
        length = line.position();
        for (int i = 0; i < table.length; i++) {
            int crc = i;
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc >>> 1) ^ ((crc & 1) == 0 ? 0 : 0xA001);
            }
            table[i] = (char) crc;
        }
    }

    @Benchmark
    public long decode() {
        decoder.decode(line.clear(), 0, length);
        return frames;
    }

    @Benchmark
    public int bareCrc() {
        byte[] bytes = line.array();
        int crc = 0;
        for (int i = 0; i < length; i++) {
            crc = (crc >>> 8) ^ table[(crc ^ bytes[i]) & 0xFF];
        }
        return crc;
    }

    @Override
    public void onFrame(ByteBuffer frame, int address) {
        frames++;
    }

    @Override
    public void onFault(Fault fault, int bytes) {
        throw new IllegalStateException(fault.name());
    }

    @Override
    public void onRestart() {}

    @Override
    public void sendRaw(ByteBuffer bytes) {}
}
