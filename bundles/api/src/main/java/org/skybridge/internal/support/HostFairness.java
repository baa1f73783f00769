package org.skybridge.internal.support;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps one host from filling a table of sessions or connections against the others. */
public final class HostFairness {
    private HostFairness() {}

    /** A peer's address without the port number, which is new for each session. A serial port stays as it is. */
    public static String host(String address) {

        int colon = address.lastIndexOf(':');
        return address.startsWith("/") || colon <= address.lastIndexOf(']') ? address : address.substring(0, colon);
    }

    /** Who gives way to a newcomer at a full table: the quietest of another host that has over half of it, if any. */
    public static <T> @Nullable T givesWay(
            Collection<T> table, Function<T, String> address, ToLongFunction<T> heardNs, String newcomer) {
        var byHost = table.stream().collect(Collectors.groupingBy(member -> host(address.apply(member))));
        byHost.remove(host(newcomer));
        return byHost.values().stream()
                .filter(members -> 2 * members.size() > table.size())
                .flatMap(List::stream)
                .min(Comparator.comparingLong(heardNs))
                .orElse(null);
    }
}
