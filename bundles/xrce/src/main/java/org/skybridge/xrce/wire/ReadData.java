package org.skybridge.xrce.wire;

import org.jspecify.annotations.Nullable;

/**
 * READ_DATA, after its request. A limit of 0 is none, but for the samples, where it cancels the read.
 *
 * <pre>
 * stream u8 | format u8 | filter string? | {max samples, max seconds, max bytes a second, pace in ms: u16 each}?
 * </pre>
 */
public record ReadData(
        int request, int stream, int format, int maxSamples, int maxSeconds, int bytesPerSecond, int paceMs) {
    public static final int UNLIMITED = 0xFFFF;

    public static ReadData read(int request, CdrReader in) {
        int stream = in.u8();
        int format = in.u8();
        in.optionalString();
        return in.present()
                ? new ReadData(request, stream, format, in.u16(), in.u16(), in.u16(), in.u16())
                : new ReadData(request, stream, format, 1, 0, 0, 0);
    }

    public static CdrWriter writeUnlimited(int stream, CdrWriter out) {
        return out.clear()
                .u8(stream)
                .u8(0)
                .present(false)
                .present(true)
                .u16(UNLIMITED)
                .u16(0)
                .u16(0)
                .u16(0);
    }

    public boolean hasLimitsOf(@Nullable ReadData other) {
        return other != null && equals(other.withRequest(request));
    }

    private ReadData withRequest(int next) {
        return new ReadData(next, stream, format, maxSamples, maxSeconds, bytesPerSecond, paceMs);
    }
}
