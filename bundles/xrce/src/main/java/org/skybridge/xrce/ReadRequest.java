package org.skybridge.xrce;

import org.jspecify.annotations.Nullable;

/**
 * READ_DATA, after its request. A limit of 0 is none, but for the samples, where it cancels the read.
 *
 * <pre>
 * stream u8 | format u8 | filter string? | {max samples, max seconds, max bytes a second, pace in ms: u16 each}?
 * </pre>
 */
record ReadRequest(
        int request, int stream, int format, int maxSamples, int maxSeconds, int bytesPerSecond, int paceMs) {
    static final int UNLIMITED = 0xFFFF;

    static ReadRequest read(int request, CdrReader in) {
        int stream = in.u8();
        int format = in.u8();
        in.optionalString();
        return in.present()
                ? new ReadRequest(request, stream, format, in.u16(), in.u16(), in.u16(), in.u16())
                : new ReadRequest(request, stream, format, 1, 0, 0, 0);
    }

    static CdrWriter writeUnlimited(int stream, CdrWriter out) {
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

    boolean hasTermsOf(@Nullable ReadRequest other) {
        return other != null
                && equals(new ReadRequest(
                        request,
                        other.stream,
                        other.format,
                        other.maxSamples,
                        other.maxSeconds,
                        other.bytesPerSecond,
                        other.paceMs));
    }
}
