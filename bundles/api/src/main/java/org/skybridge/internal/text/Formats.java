package org.skybridge.internal.text;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** How quantities and names read in tables. */
public final class Formats {

    private Formats() {}

    public static String duration(long ns) {
        if (ns < 1_000_000) {
            return decimal(ns / 1e3) + " us";
        }
        if (ns < 1_000_000_000) {
            return decimal(ns / 1e6) + " ms";
        }
        double seconds = ns / 1e9;
        return seconds < 120
                ? decimal(seconds) + " s"
                : seconds < 7200 ? decimal(seconds / 60) + " min" : decimal(seconds / 3600) + " h";
    }

    public static String bytes(double bytes) {
        if (bytes < 1e3) {
            return Math.round(bytes) + " B";
        }
        return bytes < 1e6
                ? decimal(bytes / 1e3) + " kB"
                : bytes < 1e9 ? decimal(bytes / 1e6) + " MB" : decimal(bytes / 1e9) + " GB";
    }

    /** One place after the point below 100. It is cheaper than String.format, which shows with 2,000 rows. */
    public static String decimal(double value) {
        long tenths = Math.round(value * 10);
        return tenths >= 1000 ? String.valueOf(Math.round(value)) : tenths / 10 + "." + tenths % 10;
    }

    public static String pairs(Map<String, ?> values) {
        return new TreeMap<>(values)
                .entrySet().stream()
                        .map(entry -> entry.getKey() + "=" + entry.getValue())
                        .collect(Collectors.joining(" "));
    }
}
