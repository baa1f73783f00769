package org.skybridge.router.vehicles;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.Task;
import org.skybridge.api.topic.Topic;
import org.skybridge.router.rules.MultiMap;
import org.skybridge.router.rules.RoutedLink;
import org.skybridge.router.rules.RoutingTable;

/**
 * Keeps each command topic and service to one vehicle. A second vehicle that asks for one is refused, in both
 * directions, until the first has closed or is {@link DeviceLiveness#isSilent silent}.
 *
 * <p>A newcomer with the holder's link, address and key is most likely the same vehicle after a reboot. For as long as
 * the holder does not speak again, the newcomer's samples flow in place of the holder's. Its commands still wait.
 */
public final class VehicleClaims {
    private static final long CHECK_NS = 50_000_000;
    private static final String REFUSED = "vehicle_refused";
    private static final String WAITING = "vehicle_waiting";

    /** A command, on the link that it comes from. */
    private record Command(String link, int domain, String name) {}

    /** What one reader or server asks for. The commands that this comes to depend on the plan. */
    private static final class Request {
        final Supplier<List<Command>> commands;

        /** Its claims, here and on the networks that the commands come from. */
        final List<Handle> held = new ArrayList<>(0);

        Request(Supplier<List<Command>> commands) {
            this.commands = commands;
        }

        void release() {
            held.forEach(Handle::close);
            held.clear();
        }
    }

    private record Refusal(long sinceNs, String command) {}

    private final Loop loop;
    private final RoutingTable table;
    private final Task check;
    private final Consumer<RoutedDevice> onChange;
    private final MultiMap<RoutedDevice, Request> requests = new MultiMap<>();

    /** A command is in here once for each request that holds it. At most one of its devices is not refused. */
    private final MultiMap<Command, RoutedDevice> claims = new MultiMap<>();

    /** The commands of vehicles whose link has closed, until they are back or silent. */
    private final Map<Command, RoutedDevice> reserved = new HashMap<>();

    private final Map<RoutedDevice, Refusal> refusals = new LinkedHashMap<>();

    /** The code of the finding that stands for a device. */
    private final Map<RoutedDevice, String> reported = new HashMap<>();

    /** {@code onChange} is told of each device that may have been refused, muted or let in. */
    public VehicleClaims(Loop loop, RoutingTable table, Consumer<RoutedDevice> onChange) {
        this.loop = loop;
        this.table = table;
        this.onChange = onChange;
        check = loop.task("vehicle claims", this::check);
    }

    /** Claims a name that a device has declared, whenever it is a command's name at either end of a rule. */
    public Handle claimIfCommand(RoutedDevice device, int declaredDomain, String declaredName) {
        return open(device, () -> {
            String name = device.nameOf(declaredName);
            List<Command> sources = sourcesOf(device, device.domainOf(declaredDomain), name);
            boolean isCommand = device.link.isCommand(name, table.commands())
                    || sources.stream()
                            .anyMatch(source -> !source.name().equals(name)
                                    && table.commands().includes(source.name()));
            return isCommand ? sources : List.of();
        });
    }

    /** Claims a command that the device's own network brings it, and so needs no rule. */
    public Handle claimOnOwnNetwork(RoutedDevice device, Topic topic) {
        Handle claim = open(
                device,
                () -> Stream.concat(
                                Stream.of(new Command(device.link.name(), topic.domain(), topic.name())),
                                sourcesOf(device, topic.domain(), topic.name()).stream())
                        .toList());
        return () -> {
            claim.close();
            wakeWaitersOf(device);
        };
    }

    private List<Command> sourcesOf(RoutedDevice device, int domain, String name) {
        return table.into(device.link, name, domain).matches().stream()
                .map(match -> new Command(
                        match.rule().from(), table.sourceDomain(match.rule(), device.link, domain), match.name()))
                .toList();
    }

    private Handle open(RoutedDevice device, Supplier<List<Command>> commands) {
        Request request = new Request(commands);
        requests.add(device, request);
        take(device, request);
        return () -> {
            requests.remove(device, request);
            request.release();
        };
    }

    private void take(RoutedDevice device, Request request) {
        for (Command command : request.commands.get()) {
            device.liveness.watchAsVehicle();
            if (!device.isRefused() && wins(device, command)) {
                request.held.add(claims.hold(command, device, () -> {}));
                RoutedLink from = table.link(command.link());
                if (from != null && from.network != null) {
                    request.held.add(from.network.claim(command.domain(), command.name()));
                }
            }
        }
    }

    /** Whether the device may have the command. Of it and the command's holder, one is refused. */
    private boolean wins(RoutedDevice device, Command command) {
        RoutedDevice absent = reserved.get(command);
        if (absent != null && !absent.liveness.isSilent() && !device.takesPlaceOf(absent)) {
            refuse(device, absent, command);
            return false;
        }
        reserved.remove(command);
        RoutedDevice holder = holderOf(command);
        if (holder != null && holder != device) {
            if (!givesWay(holder, device)) {
                boolean isNewest = holder.successor == null || holder.successor.openedNs <= device.openedNs;
                if (isNewest && device.mayBeRebootOf(holder)) {
                    setSuccessor(holder, device);
                }
                refuse(device, holder, command);
                holder.liveness.probeNow();
                return false;
            }
            refuse(holder, device, command);
        }

        return true;
    }

    private @Nullable RoutedDevice holderOf(Command command) {
        return claims.get(command).stream()
                .filter(device -> !device.isRefused())
                .findAny()
                .orElse(null);
    }

    private void releaseAll(RoutedDevice device) {
        requests.get(device).forEach(Request::release);
    }

    private void takeAll(RoutedDevice device) {
        List.copyOf(requests.get(device)).forEach(request -> take(device, request));
    }

    /** The plan or the networks have changed. The devices that are served ask first, and then the refused ones. */
    public void renewAll() {
        List<RoutedDevice> refused = refusedInTurn();
        requests.keys().forEach(this::releaseAll);
        List.copyOf(requests.keys()).forEach(this::takeAll);
        refused.forEach(this::askAgain);
    }

    private List<RoutedDevice> refusedInTurn() {
        return refusals.keySet().stream()
                .sorted(Comparator.comparing(RoutedDevice::isMuted))
                .toList();
    }

    /** A vehicle that has rebooted goes before another that has waited for longer. */
    private static boolean givesWay(RoutedDevice holder, RoutedDevice other) {
        RoutedDevice successor = holder.successor;
        boolean isNext =
                successor == null || successor == other || successor.liveness.isSilent() || other.mayBeRebootOf(holder);
        return isNext && holder.liveness.isSilent() && !other.liveness.isSilent();
    }

    /** The holder has spoken, so its supposed successor is a second vehicle after all. */
    public void onHolderHeard(RoutedDevice holder) {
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

    private void refuse(RoutedDevice device, RoutedDevice holder, Command command) {
        device.refusedFor = holder;
        refusals.put(device, new Refusal(loop.nowNs(), command.name()));
        check.by(loop.nowNs() + CHECK_NS);
        onChange.accept(device);
    }

    private void endRefusal(RoutedDevice device) {
        RoutedDevice holder = device.refusedFor;
        device.refusedFor = null;
        refusals.remove(device);
        if (holder != null && holder.successor == device) {
            setSuccessor(holder, null);
        }
    }

    private void askAgain(RoutedDevice device) {
        endRefusal(device);
        releaseAll(device);
        takeAll(device);
        if (!device.isRefused()) {
            withdrawReport(device);
            onChange.accept(device);
        }
    }

    private void check() {
        new LinkedHashMap<>(refusals).forEach((device, refusal) -> {
            RoutedDevice holder = Objects.requireNonNull(device.refusedFor);
            if (holder.isRefused() || givesWay(holder, device)) {
                askAgain(device);
            } else if (device.liveness.isSilent()) {
                withdrawReport(device);
            } else {
                report(device, holder, refusal);
            }
        });
        if (!refusals.isEmpty()) {
            check.by(loop.nowNs() + CHECK_NS);
        }
    }

    private void report(RoutedDevice device, RoutedDevice holder, Refusal refusal) {
        String code = holder.liveness.heardNs() > refusal.sinceNs() ? REFUSED : WAITING;
        if (code.equals(reported.get(device))) {
            return;
        }
        withdrawReport(device);
        reported.put(device, code);
        String conflict = "it asks for " + refusal.command() + ", which belongs to " + holder.label();
        String problem = code.equals(REFUSED)
                ? " is refused: " + conflict + "; nothing is carried to or from it"
                : " gets no commands yet: " + conflict;
        String advice = code.equals(REFUSED)
                ? "Give each vehicle a namespace or a domain of its own, in its firmware or with 'namespace:' on its link."
                : "After a reboot, it gets them as soon as its earlier session has been silent for 3 s.";
        device.link.health.raise(code, device.label(), device.label() + problem, advice);
    }

    private void withdrawReport(RoutedDevice device) {
        String code = reported.remove(device);
        if (code != null) {
            device.link.health.clear(code, device.label());
        }
    }

    /**
     * A link is about to close, perhaps only for a reload or an update. A vehicle on another link that waits for the
     * commands of this link's vehicles must not get them in that moment.
     */
    public void reserveFor(RoutedLink link) {
        reserved.values().removeIf(absent -> absent.liveness.isSilent());
        Set<RoutedDevice> contested = refusals.keySet().stream()
                .filter(waiting -> waiting.link != link)
                .map(waiting -> waiting.refusedFor)
                .collect(Collectors.toSet());
        for (Command command : claims.keys()) {
            RoutedDevice holder = holderOf(command);
            if (holder != null && holder.link == link && contested.contains(holder)) {
                holder.liveness.heard(loop.nowNs());
                reserved.put(command, holder);
            }
        }
    }

    /** A device has closed, and so have its claims. */
    public void onClosed(RoutedDevice device) {
        endRefusal(device);
        withdrawReport(device);
        wakeWaitersOf(device);
    }

    /** Lets the devices that were refused for this one ask again, because it has given commands up. */
    private void wakeWaitersOf(RoutedDevice device) {
        for (RoutedDevice waiting : refusedInTurn()) {
            if (waiting.refusedFor == device) {
                askAgain(waiting);
            }
        }
    }

    public void close() {
        check.close();
    }
}
