package org.skybridge.shell.format;

import java.util.Arrays;

/** The recent rates of a total that only grows. */
final class RateHistory {
    private static final String BARS = "▁▂▃▄▅▆▇█";
    private static final int LENGTH = 16;

    private final double[] rates = new double[LENGTH];
    private int filled;
    private long total;

    RateHistory(long total) {
        this.total = total;
    }

    /** A total that has shrunk has started again. */
    void advance(long newTotal, double seconds) {
        System.arraycopy(rates, 1, rates, 0, LENGTH - 1);
        rates[LENGTH - 1] = (newTotal >= total ? newTotal - total : newTotal) / seconds;
        total = newTotal;
        filled = Math.min(filled + 1, LENGTH);
    }

    double rate() {
        return rates[LENGTH - 1];
    }

    /** Scaled to its own peak. Only a period with nothing in it gets the lowest bar. */
    String sparkline() {
        double peak = Arrays.stream(rates).max().orElse(0);
        StringBuilder line = new StringBuilder(" ".repeat(LENGTH - filled));
        for (int i = LENGTH - filled; i < LENGTH; i++) {
            line.append(BARS.charAt(rates[i] == 0 ? 0 : 1 + (int) Math.round(rates[i] / peak * (BARS.length() - 2))));
        }
        return line.toString();
    }
}
