package org.skybridge.record.bag;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** One file of a recording, in any format. It is open only while it is read, since a recording may have thousands. */
abstract class BagFile {
    /** Takes a file's messages. */
    interface Sink {
        void accept(Message message) throws IOException, InterruptedException;
    }

    /** The messages that are wanted, and where they go. Both times are included. */
    record Request(Predicate<Channel> channels, long fromNs, long toNs, Sink sink, Damage damage) {
        boolean includes(long timeNs) {
            return timeNs >= fromNs && timeNs <= toNs;
        }
    }

    final Path path;

    /** Gives the one instance of equal channels, so that the files share their definitions' texts. */
    final UnaryOperator<Channel> shared;

    final Set<Channel> channels = new LinkedHashSet<>();
    final Set<String> toDevice = new HashSet<>();
    final Map<String, Long> missed = new HashMap<>();
    final Map<Channel, Long> counts = new HashMap<>();
    final Damage damage = new Damage();
    String format = "";
    boolean cutShort;

    /** Whether the damage is where the file may say which topics go to a device. */
    boolean marksDamaged;

    long firstNs = Long.MAX_VALUE;
    long lastNs;

    BagFile(Path path, UnaryOperator<Channel> shared) {
        this.path = path;
        this.shared = shared;
    }

    /** Fills in the fields. */
    abstract void survey() throws IOException, InterruptedException;

    Map<Channel, Long> counts() throws IOException, InterruptedException {
        return counts;
    }

    abstract void read(Request request) throws IOException, InterruptedException;

    /** Finds the channels, their counts and the times in a file that has no index. */
    final void surveyByReading() throws IOException, InterruptedException {
        Sink counting = message -> {
            counts.merge(message.channel(), 1L, Long::sum);
            channels.add(message.channel());
            cover(message.logNs(), message.logNs());
        };
        read(new Request(any -> true, 0, Long.MAX_VALUE, counting, damage));
    }

    final boolean isEmpty() {
        return firstNs > lastNs;
    }

    final void cover(long fromNs, long toNs) {
        firstNs = Math.min(firstNs, fromNs);
        lastNs = Math.max(lastNs, toNs);
    }
}
