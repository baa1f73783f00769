package org.skybridge.web.viewer;

import java.nio.ByteBuffer;
import org.skybridge.api.Handle;

/**
 * The protocol on one viewer's connection. It does no I/O and reads no clock. It writes only when it is asked to, so
 * a viewer that does not read makes nothing pile up. On the server's thread.
 */
public interface Session extends Handle {
    /** What a session needs of the survey, beside the topics. */
    enum Kind {
        READER,
        WRITER,
        PAGE
    }

    Kind kind();

    /** A {@code RefusedException} from this or {@link #onBinary} goes to {@link #onRefused}. */
    void onText(JsonObject message);

    /**
     * Takes a binary message.
     *
     * @param message is little-endian and borrowed
     * @param sentNs when the viewer may have sent it, on the loop's clock
     */
    void onBinary(ByteBuffer message, long sentNs);

    void onRefused(String reason);

    /**
     * Writes all but samples that the viewer has yet to learn.
     *
     * @param wallOffsetNs turns the loop's clock into time since 1970
     */
    void catchUp(Frames out, long nowNs, long wallOffsetNs);

    /** The samples that follow are from this time on the loop's clock, or later. */
    default void onTime(Frames out, long timeNs) {}
}
