package org.skybridge.launcher.process;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Hands log lines to a thread of its own, so that a stuck standard error stops nobody. It counts what it leaves out. */
public final class LogWriter extends Handler {
    static final int BURST_LINES = 500;
    static final int QUEUED_LINES = 2000;
    private static final long LINE_INTERVAL_NS = 50_000_000;
    private static final int MOST_SOURCES = 1000;

    /** The JDK's manager removes all handlers as soon as shutdown begins, while bundles still have things to say. */
    public static final class LastingManager extends LogManager {
        @Override
        public void reset() {}
    }

    /** Held, since the JDK forgets the level of a logger that nobody holds. */
    private static @Nullable Logger product;

    private final Consumer<String> standardError;
    private final LongSupplier clockNs;
    private final BlockingQueue<Runnable> queue = new ArrayBlockingQueue<>(QUEUED_LINES);
    private final AtomicLong leftOut = new AtomicLong();
    /** For each logger and level, when its allowance will be whole again. One noisy source silences no other. */
    private final Map<String, Long> restoredNs = new HashMap<>();

    private volatile @Nullable Consumer<String> diversion;

    LogWriter(Consumer<String> standardError, LongSupplier clockNs, LogFormat format) {
        this.standardError = standardError;
        this.clockNs = clockNs;
        setFormatter(format);
    }

    /** Call it before any logger is made. */
    public static LogWriter install(Level level) {
        System.setProperty("java.util.logging.manager", LastingManager.class.getName());
        System.setProperty("java.util.logging.config.class", NoConfiguration.class.getName());
        PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err), false, StandardCharsets.UTF_8);
        LogWriter writer = new LogWriter(err::print, System::nanoTime, new LogFormat(writesToJournal()));
        Logger root = Logger.getLogger("");
        root.addHandler(writer);
        root.setLevel(level.intValue() < Level.INFO.intValue() ? Level.INFO : level);
        product = Logger.getLogger("org.skybridge");
        product.setLevel(level);
        writer.start();
        return writer;
    }

    /** Stands in for the JDK's logging.properties, which adds a handler that blocks. */
    public static final class NoConfiguration {}

    /** Children inherit the variable, so systemd says to compare it with the stream itself. */
    private static boolean writesToJournal() {
        String journal = System.getenv("JOURNAL_STREAM");
        if (journal == null) {
            return false;
        }
        try {
            Map<String, Object> stream = Files.readAttributes(Path.of("/proc/self/fd/2"), "unix:dev,ino");
            return journal.equals(stream.get("dev") + ":" + stream.get("ino"));
        } catch (IOException e) {
            return false;
        }
    }

    void start() {
        Thread thread = new Thread(this::writeQueued, "skybridge-log");
        thread.setDaemon(true);
        thread.start();
    }

    /** Sends the lines elsewhere, or with null to standard error again. */
    public void divert(@Nullable Consumer<String> to) {
        diversion = to;
    }

    @Override
    public void publish(LogRecord event) {
        if (!admit(event.getLevel() + event.getLoggerName())) {
            leftOut.incrementAndGet();
            return;
        }
        String line = getFormatter().format(event);
        if (!queue.offer(() -> write(line))) {
            leftOut.incrementAndGet();
        }
    }

    private synchronized boolean admit(String source) {
        long nowNs = clockNs.getAsLong();
        if (restoredNs.size() > MOST_SOURCES) {
            restoredNs.clear();
        }
        long debtNs = Math.max(0, restoredNs.getOrDefault(source, nowNs) - nowNs) + LINE_INTERVAL_NS;
        if (debtNs > BURST_LINES * LINE_INTERVAL_NS) {
            return false;
        }
        restoredNs.put(source, nowNs + debtNs);
        return true;
    }

    /** Waits, for two seconds at most, until what is queued has been written. */
    public void drain() {
        CountDownLatch written = new CountDownLatch(1);
        Runnable last = () -> {
            reportLeftOut();
            written.countDown();
        };
        try {
            if (queue.offer(last, 1, TimeUnit.SECONDS)) {
                var unused = written.await(1, TimeUnit.SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void writeQueued() {
        try {
            long reportedNs = System.nanoTime();
            while (true) {
                Runnable next = queue.poll(1, TimeUnit.SECONDS);
                if (next == null || System.nanoTime() - reportedNs > TimeUnit.SECONDS.toNanos(1)) {
                    reportLeftOut();
                    reportedNs = System.nanoTime();
                }
                (next != null ? next : queue.take()).run();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void reportLeftOut() {
        long count = leftOut.getAndSet(0);
        if (count > 0) {
            LogRecord report = new LogRecord(Level.WARNING, count + " log lines came too fast and were left out");
            report.setLoggerName(LogWriter.class.getName());
            write(getFormatter().format(report));
        }
    }

    private void write(String line) {
        Objects.requireNonNullElse(diversion, standardError).accept(line);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
