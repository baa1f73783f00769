package org.skybridge.mavlink.log;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.mavlink.dialect.Frame;

/** An autopilot's protocol for streaming its own log. On the loop. */
abstract class FlightLog {
    final LogClient client;

    /** The stream's file, or null until its beginning has come. */
    @Nullable
    LogFile file;

    /** What still comes after a stop begins no file. */
    boolean stopAsked;

    final Supplier<LogFile> newFile;

    FlightLog(LogClient client, Supplier<LogFile> newFile) {
        this.client = client;
        this.newFile = newFile;
    }

    /** Asks for a stream from its beginning. */
    final void request() {
        stopAsked = false;
        sendStart();
    }

    /** Asks the vehicle to stop, and closes the file. */
    final void stop() {
        stopAsked = true;
        sendStop();
        if (file != null) {
            file.close();
        }
        file = null;
    }

    abstract void sendStart();

    abstract void sendStop();

    /** Takes a frame that the vehicle has addressed to the gateway, and returns whether it was part of the stream. */
    abstract boolean onFrame(Frame frame);

    /** Which of the vehicle's settings to check if it streams nothing. */
    abstract String advice();
}
