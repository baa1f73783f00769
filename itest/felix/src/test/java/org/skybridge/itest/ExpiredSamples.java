package org.skybridge.itest;

import static org.junit.Assert.assertTrue;

import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * The samples that a gateway has counted as too old. Tests run with the default {@code max_age}, so a host that stalls
 * makes the gateway drop some. A test accepts as many missing samples as are counted here, and none for another reason.
 */
final class ExpiredSamples {
    private static final long PERIOD_NS = 1_000_000_000;

    private final Supplier<String> drops;
    private long lookedNs = System.nanoTime();
    private long count;

    /** The text has each drop reason followed by its count, as the shell's JSON and the metrics do. */
    ExpiredSamples(Supplier<String> drops) {
        this.drops = drops;
    }

    /** For a wait's condition. It asks the gateway at most once a second. */
    synchronized boolean accountFor(long missing) {
        if (missing > count && System.nanoTime() - lookedNs > PERIOD_NS) {
            look();
        }
        return missing <= count;
    }

    synchronized void assertAccountFor(String what, long missing) {
        if (missing != 0) {
            String report = what + ": " + missing + " samples are missing; " + look();
            assertTrue(report, missing > 0 && missing <= count);
            System.out.println("EXPIRED " + report);
        }
    }

    /** Requires the expected samples once each and in order, but for expired ones. */
    <T> void assertRestArrived(String what, List<T> expected, List<T> actual) {
        Iterator<T> left = expected.iterator();
        for (int i = 0; i < actual.size(); i++) {
            boolean found = false;
            while (!found && left.hasNext()) {
                found = left.next().equals(actual.get(i));
            }
            assertTrue(what + ": arrival " + i + " is unknown, repeated or out of order: " + actual.get(i), found);
        }
        assertAccountFor(what, expected.size() - actual.size());
    }

    /** Once a sample has expired, its route also keeps to the reader's depth until it has caught up. */
    private String look() {
        String text = drops.get();
        long expired = sum(text, "too_old|expired|expired_in_stream|line_stopped");
        count = expired == 0 ? 0 : expired + sum(text, "queue_full");
        lookedNs = System.nanoTime();
        return text;
    }

    static long sum(String drops, String reasons) {
        return Pattern.compile("\\b(?:" + reasons + ")\\W+(\\d+)")
                .matcher(drops)
                .results()
                .mapToLong(drop -> Long.parseLong(drop.group(1)))
                .sum();
    }
}
