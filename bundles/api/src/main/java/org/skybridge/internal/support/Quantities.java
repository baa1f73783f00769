package org.skybridge.internal.support;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/** Reads the numbers and times of a gateway file, a link's options included. A refusal names {@code what}. */
public final class Quantities {
    private static final Pattern WHOLE = Pattern.compile("([0-9]{1,10})|0[xX]([0-9a-fA-F]{1,8})");
    private static final Pattern DURATION = Pattern.compile("([0-9]{1,12}\\.?[0-9]{0,12}|\\.[0-9]{1,12}) ?(ms|s|min)");

    private static final Pattern SIZE = Pattern.compile("([0-9]{1,18}(?:\\.[0-9]{1,12})?) ?(?:([kmgt])(i)?)?b");

    private Quantities() {}

    /** In decimal, or after {@code 0x}. */
    public static long wholeNumber(String what, String text, long least, long most) {
        Matcher digits = WHOLE.matcher(text.strip());
        if (digits.matches()) {
            long number =
                    digits.group(1) != null ? Long.parseLong(digits.group(1)) : Long.parseLong(digits.group(2), 16);
            if (number >= least && number <= most) {
                return number;
            }
        }
        throw new RefusedException(
                what + " is a whole number from " + least + " to " + most + ", not '" + Words.printable(text) + "'");
    }

    /** A size with its unit, such as {@code 500MB} or {@code 2GiB}. */
    public static long bytes(String what, String text) {
        Matcher parts = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (parts.matches()) {
            int power = parts.group(2) == null ? 0 : "kmgt".indexOf(parts.group(2)) + 1;
            BigDecimal bytes = BigDecimal.valueOf(parts.group(3) == null ? 1000 : 1024)
                    .pow(power)
                    .multiply(new BigDecimal(parts.group(1)));
            if (bytes.compareTo(BigDecimal.ONE) >= 0 && bytes.doubleValue() < 1e18) {
                return bytes.longValue();
            }
        }
        throw new RefusedException(
                what + " is a size with its unit, such as 500MB or 20GB; not '" + Words.printable(text) + "'");
    }

    /** From a millisecond to a day, with its unit. */
    public static long durationNs(String what, String text) {
        Matcher parts = DURATION.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (parts.matches()) {
            double unitNs = switch (parts.group(2)) {
                case "ms" -> 1e6;
                case "s" -> 1e9;
                default -> 60e9;
            };
            long durationNs = Math.round(Double.parseDouble(parts.group(1)) * unitNs);
            if (durationNs >= TimeUnit.MILLISECONDS.toNanos(1) && durationNs <= TimeUnit.DAYS.toNanos(1)) {
                return durationNs;
            }
        }
        throw new RefusedException(what + " is a time from 1ms to 1440min with its unit, such as 200ms or 2s; not '"
                + Words.printable(text) + "'");
    }
}
