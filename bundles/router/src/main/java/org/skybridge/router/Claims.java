package org.skybridge.router;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;

/**
 * Keeps each command topic and service to one vehicle. A second vehicle that asks for one is refused, in both
 * directions, until the first has closed or is {@link Liveness#isSilent silent}.
 *
 * <p>A newcomer with the holder's link, address and key is most likely the same vehicle after a reboot. For as long as
 * the holder does not speak again, the newcomer's samples flow in place of the holder's. Its commands still wait.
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

    private static final long CHECK_NS = 50_000_000;
    private static final String REFUSED = "vehicle_refused";
    private static final String WAITING = "vehicle_waiting";

    private final Loop loop;
    private final Task check;
    private final Consumer<RoutedDevice> onChange;
    private final Map<Key, Claim> claims = new HashMap<>();
    private final Map<RoutedDevice, Contest> refused = new LinkedHashMap<>();
    /** The code of the finding that stands for a device. */
    private final Map<RoutedDevice, String> reported = new HashMap<>();

    private boolean retry;

    Claims(Loop loop, Consumer<RoutedDevice> onChange) {
        this.loop = loop;
        this.onChange = onChange;
        check = loop.task("vehicle claims", this::check);
    }

    /** Returns whether the device holds the topic now. If not, the device is refused. */
    boolean take(Key key, RoutedDevice device) {
        device.liveness.watchAsVehicle();
        if (device.isRefused()) {
            return false;
        }
        Claim claim = claims.get(key);
        if (claim != null && claim.holder != device && !claim.holder.isRefused()) {
            if (!yields(claim.holder, device)) {
                challenge(claim.holder, device, key.name());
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

    private static boolean yields(RoutedDevice holder, RoutedDevice other) {
        return holder.liveness.isSilent() && !other.liveness.isSilent();
    }

    private void challenge(RoutedDevice holder, RoutedDevice newcomer, String topic) {
        if (newcomer.mayBeRebootOf(holder)) {
            setSuccessor(holder, newcomer);
        }
        refuse(newcomer, holder, topic);
        holder.liveness.probeNow();
    }

    /** The holder has spoken, so its supposed successor is a second vehicle after all. */
    void onHolderHeard(RoutedDevice holder) {
        setSuccessor(holder, null);
    }

    private void setSuccessor(RoutedDevice holder, @Nullable RoutedDevice next) {
        RoutedDevice before = holder.successor;
        holder.successor = next;
        if (before != null) {
            onChange.accept(before);
        }
        onChange.accept(holder);
    }

    private void refuse(RoutedDevice loser, RoutedDevice winner, String topic) {
        loser.refusedFor = winner;
        refused.put(loser, new Contest(loop.nowNs(), topic));
        check.by(loop.nowNs() + CHECK_NS);
        onChange.accept(loser);
    }

    private void endRefusal(RoutedDevice device) {
        RoutedDevice holder = device.refusedFor;
        device.refusedFor = null;
        refused.remove(device);
        if (holder != null && holder.successor == device) {
            setSuccessor(holder, null);
        }
    }

    private void admit(RoutedDevice device) {
        endRefusal(device);
        onChange.accept(device);
        // Its claims are made as it is revised, so whether the finding still stands shows at the next check.
        check.by(loop.nowNs() + CHECK_NS);
    }

    private void check() {
        for (RoutedDevice device : List.copyOf(reported.keySet())) {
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
            } else if (device.liveness.isSilent()) {
                withdrawReport(device);
            } else {
                report(device, holder, entry.getValue().topic(), holder.liveness.heardNs() > sinceNs);
            }
        }
        retry = false;
        if (!refused.isEmpty()) {
            check.by(loop.nowNs() + CHECK_NS);
        }
    }

    private void report(RoutedDevice device, RoutedDevice holder, String topic, boolean holderHasSpoken) {
        String code = holderHasSpoken ? REFUSED : WAITING;
        if (code.equals(reported.get(device))) {
            return;
        }
        withdrawReport(device);
        reported.put(device, code);
        String contest = "it asks for " + topic + ", which belongs to " + holder.label();
        device.side.health.raise(
                code,
                device.label(),
                holderHasSpoken
                        ? device.label() + " is refused: " + contest + "; nothing is carried to or from it"
                        : device.label() + " gets no commands yet: " + contest,
                holderHasSpoken
                        ? "Give each vehicle a namespace or a domain of its own, in its firmware or with 'namespace:' on its link."
                        : "After a reboot, it gets them as soon as its earlier session has been silent for 3 s.");
    }

    private void withdrawReport(RoutedDevice device) {
        String code = reported.remove(device);
        if (code != null) {
            device.side.health.clear(code, device.label());
        }
    }

    /** The rules changed: refused devices ask again, once the holders have renewed their own claims. */
    void reopen() {
        retry = true;
        check.soon();
    }

    /** A device has closed. */
    void leave(RoutedDevice device) {
        endRefusal(device);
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
