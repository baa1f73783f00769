package org.skybridge.launcher.process;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.Test;
import org.skybridge.testkit.Await;

public class LogWriterTest {
    private final List<String> lines = Collections.synchronizedList(new ArrayList<>());

    private static LogRecord event(String logger, String message) {
        LogRecord event = new LogRecord(Level.WARNING, message);
        event.setLoggerName(logger);
        return event;
    }

    private long leftOut() {
        return List.copyOf(lines).stream()
                .filter(line -> line.contains("left out"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("(?s).*: (\\d+) .*", "$1")))
                .sum();
    }

    @Test
    public void anEventIsOneEscapedLine() {
        LogRecord event = event("org.skybridge.xrce.Session", "a\nb\033[2J\u202e{0} $1");
        assertEquals("<4>xrce: a\\u000ab\\u001b[2J\\u202e{0} $1\n", new LogFormat(true).format(event));
        event.setThrown(new IOException("outer\r\n", new IllegalStateException("x".repeat(10_000))));
        String line = new LogFormat(false).format(event);
        assertTrue(line, line.matches("\\d{4}-\\S+Z WARN  xrce: .*outer.*IllegalStateException.*\n"));
        assertTrue(line.length() < LogFormat.LONGEST_MESSAGE + 100);
    }

    @Test
    public void aFloodIsCountedAndSilencesNoOtherSource() {
        AtomicLong clock = new AtomicLong();
        LogWriter writer = new LogWriter(lines::add, clock::get, new LogFormat(true));
        for (int i = 0; i < LogWriter.BURST_LINES + 70; i++) {
            writer.publish(event("noisy", "again"));
        }
        writer.publish(event("quiet", "once"));
        clock.addAndGet(1_000_000_000);
        writer.publish(event("noisy", "later"));
        writer.start();
        Await.until("the count", () -> leftOut() == 70 && lines.contains("<4>noisy: later\n"));
        assertTrue(lines.contains("<4>quiet: once\n"));
    }

    @Test(timeout = 60_000)
    public void aStuckStreamBlocksNoCaller() {
        Semaphore room = new Semaphore(0);
        AtomicLong clock = new AtomicLong();
        LogWriter writer = new LogWriter(
                line -> {
                    room.acquireUninterruptibly();
                    lines.add(line);
                },
                () -> clock.addAndGet(1_000_000_000),
                new LogFormat(true));
        writer.start();
        int events = 2 * LogWriter.QUEUED_LINES;
        for (int i = 0; i < events; i++) {
            writer.publish(event("source", "event"));
        }
        room.release(events);
        Await.until(
                "every event to be written or counted",
                () -> Collections.frequency(List.copyOf(lines), "<4>source: event\n") + leftOut() == events);
        assertTrue(leftOut() > 0);
    }

    @Test
    public void aLineNamesTheBundleWhateverThePackage() {
        Map.of(
                        "org.skybridge.bridge.compile.LinkTable", "bridge",
                        "org.skybridge.transport.serial.Terminal", "transport.serial",
                        "com.example.Doubler", "com.example.Doubler")
                .forEach((logger, source) -> {
                    LogRecord event = new LogRecord(Level.INFO, "x");
                    event.setLoggerName(logger);
                    assertEquals("<6>" + source + ": x\n", new LogFormat(true).format(event));
                });
    }
}
