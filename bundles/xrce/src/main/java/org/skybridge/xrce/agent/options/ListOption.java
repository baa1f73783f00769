package org.skybridge.xrce.agent.options;

import java.util.Arrays;
import java.util.List;

/** Reads the values of link options. */
final class ListOption {
    private ListOption() {}

    /** The items of a list, which the gateway file joins with semicolons. */
    static List<String> list(String value) {
        return value.isEmpty()
                ? List.of()
                : Arrays.stream(value.split(";", -1)).map(String::strip).toList();
    }
}
