package org.skybridge.router;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/**
 * Keeps each command topic to one vehicle. A second vehicle that asks for it is refused, in both directions, until the
 * first has closed or been silent for 3 s.
 */
final class Claims {
    /** A command topic where it comes from. */
    record Key(String link, int domain, String name) {}

    private static final class Claim {
        final RoutedDevice holder;
        int readers;

        Claim(RoutedDevice holder) {
            this.holder = holder;
        }
    }

    private record Contest(long sinceNs, String topic) {}

    private static final long SILENCE_NS = 3_000_000_000L;
    private static final long CHECK_NS = 50_000_000;
    private static final String FINDING = "vehicle_refused";

    private final Loop loop;
    private final Task check;
    private final Consumer<RoutedDevice> onChange;
    private final Map<Key, Claim> claims = new HashMap<>();
    private final Map<RoutedDevice, Contest> refused = new LinkedHashMap<>();
    private final Set<RoutedDevice> reported = new HashSet<>();
    private boolean retry;

    Claims(Loop loop, Consumer<RoutedDevice> onChange) {
        this.loop = loop;
        this.onChange = onChange;
        check = loop.task("vehicle claims", this::check);
    }

    /** Returns whether the device holds the topic now. If not, the device is refused. */
    boolean take(Key key, RoutedDevice device) {
        if (device.isRefused()) {
            return false;
        }
        Claim claim = claims.get(key);
        if (claim != null && claim.holder != device && !claim.holder.isRefused()) {
            if (!yields(claim.holder, device)) {
                refuse(device, claim.holder, key.name());
                return false;
            }
            refuse(claim.holder, device, key.name());
        }
        if (claim == null || claim.holder != device) {
            claim = new Claim(device);
            claims.put(key, claim);
        }
        claim.readers++;
        return true;
    }

    void release(Key key, RoutedDevice device) {
        Claim claim = claims.get(key);
        if (claim != null && claim.holder == device && --claim.readers == 0) {
            claims.remove(key);
        }
    }

    private boolean yields(RoutedDevice holder, RoutedDevice other) {
        return isSilent(holder) && !isSilent(other);
    }

    /** By the time of the loop's last look at its input: after a stall, a vehicle's frames may not be read yet. */
    boolean isSilent(RoutedDevice device) {
        return loop.arrivalNs() - device.heardNs >= SILENCE_NS;
    }

    private void refuse(RoutedDevice loser, RoutedDevice winner, String topic) {
        loser.refusedFor = winner;
        refused.put(loser, new Contest(loop.nowNs(), topic));
        check.by(loop.nowNs() + CHECK_NS);
        onChange.accept(loser);
    }

    private void admit(RoutedDevice device) {
        device.refusedFor = null;
        refused.remove(device);
        onChange.accept(device);
        // Its claims are made as it is revised, so whether the finding still stands shows at the next check.
        check.by(loop.nowNs() + CHECK_NS);
    }

    private void check() {
        for (RoutedDevice device : List.copyOf(reported)) {
            if (!device.isRefused()) {
                withdrawReport(device);
            }
        }
        for (Map.Entry<RoutedDevice, Contest> entry : new LinkedHashMap<>(refused).entrySet()) {
            RoutedDevice device = entry.getKey();
            RoutedDevice holder = Objects.requireNonNull(device.refusedFor);
            long sinceNs = entry.getValue().sinceNs();
            if (retry || holder.isRefused()) {
                admit(device);
            } else if (yields(holder, device)) {
                admit(device);
                refuse(holder, device, entry.getValue().topic());
            } else if (holder.heardNs > sinceNs && device.heardNs > sinceNs && reported.add(device)) {
                report(device, holder, entry.getValue().topic());
            }
        }
        retry = false;
        if (!refused.isEmpty()) {
            check.by(loop.nowNs() + CHECK_NS);
        }
    }

    private static void report(RoutedDevice device, RoutedDevice holder, String topic) {
        device.side.health.raise(
                FINDING,
                device.label(),
                device.label() + " is refused: it asks for " + topic + ", which belongs to " + holder.label()
                        + "; nothing is carried to or from it",
                "Give each vehicle a namespace or a domain of its own, in its firmware or with 'namespace:' on its link.");
    }

    private void withdrawReport(RoutedDevice device) {
        if (reported.remove(device)) {
            device.side.health.clear(FINDING, device.label());
        }
    }

    /** The rules changed: refused devices ask again, once the holders have renewed their own claims. */
    void reopen() {
        retry = true;
        check.soon();
    }

    /** A device has closed. */
    void leave(RoutedDevice device) {
        refused.remove(device);
        withdrawReport(device);
        for (RoutedDevice waiting : List.copyOf(refused.keySet())) {
            if (waiting.refusedFor == device) {
                admit(waiting);
            }
        }
    }

    void close() {
        check.close();
    }
}
