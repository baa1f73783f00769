package org.skybridge.itest.differential;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Spans of time, which may overlap. Any thread. */
final class Spans {
    private record Span(long fromNs, long toNs) {}

    private final List<Span> spans = new ArrayList<>();

    synchronized void add(long fromNs, long toNs) {
        spans.add(new Span(fromNs, toNs));
    }

    /** How much of the time between the two moments lies in any span. */
    synchronized long coveredNs(long fromNs, long toNs) {
        spans.sort(Comparator.comparingLong(Span::fromNs));
        long coveredNs = 0;
        long atNs = fromNs;
        for (Span span : spans) {
            long endNs = Math.min(span.toNs(), toNs);
            coveredNs += Math.max(0, endNs - Math.max(span.fromNs(), atNs));
            atNs = Math.max(atNs, endNs);
        }
        return coveredNs;
    }
}
