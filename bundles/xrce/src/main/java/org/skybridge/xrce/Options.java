package org.skybridge.xrce;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Words;

/** Reads the values of link options. */
final class Options {
    private static final Pattern NUMBER = Pattern.compile("([0-9]{1,10})|0[xX]([0-9a-fA-F]{1,8})");

    private Options() {}

    /** A whole number in a range, in decimal or after {@code 0x}. */
    static long number(String key, String value, long least, long most) {
        Matcher digits = NUMBER.matcher(value.strip());
        if (digits.matches()) {
            long number =
                    digits.group(1) != null ? Long.parseLong(digits.group(1)) : Long.parseLong(digits.group(2), 16);
            if (number >= least && number <= most) {
                return number;
            }
        }
        throw new RefusedException(key + " must be a whole number from " + least + " to " + most + ", not '"
                + Words.printable(value) + "'");
    }

    /** The items of a list, which the gateway file joins with semicolons. */
    static List<String> list(String value) {
        return value.isEmpty()
                ? List.of()
                : Arrays.stream(value.split(";", -1)).map(String::strip).toList();
    }
}
