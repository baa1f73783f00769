package org.skybridge.xrce;

import java.util.Arrays;
import java.util.List;

/** Reads the values of link options. */
final class Options {
    private Options() {}

    /** The items of a list, which the gateway file joins with semicolons. */
    static List<String> list(String value) {
        return value.isEmpty()
                ? List.of()
                : Arrays.stream(value.split(";", -1)).map(String::strip).toList();
    }
}
