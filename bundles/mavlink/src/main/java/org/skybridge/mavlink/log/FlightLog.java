package org.skybridge.mavlink.log;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;
import org.skybridge.mavlink.dialect.Frame;

/** An autopilot's protocol for streaming its own log. On the loop. */
interface FlightLog {
    /** Its side of {@link Logs}. */
    interface Client {
        /** A little-endian buffer to append a message's payload to. */
        ByteBuffer begin(int id);

        /** Appends the vehicle's address, as the target's system and component. */
        ByteBuffer putTarget();

        /** Sends the message that was begun to the vehicle. */
        void send();

        /** Starts a new file. */
        LogFile open(String extension);
    }

    /** Asks for a stream from its beginning. */
    void request();

    /** Asks the vehicle to stop, and closes the file. */
    void stop();

    /** Takes a frame that the vehicle has addressed to the gateway, and returns whether it was part of the stream. */
    boolean onFrame(Frame frame);

    /** The stream's file, or null until its beginning has come. */
    @Nullable
    LogFile file();

    /** Which of the vehicle's settings to check if it streams nothing. */
    String advice();
}
