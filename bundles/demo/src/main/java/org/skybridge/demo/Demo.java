package org.skybridge.demo;

import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.core.Links;

/** The script of {@code skybridge demo}: start, measure, change things in flight, and say what to try. */
final class Demo {
    private static final Pattern ARGUMENTS = Pattern.compile("(?:--seconds[ =]([1-9][0-9]{0,8}))?");
    private static final Duration FIRST_SAMPLE_PATIENCE = Duration.ofSeconds(20);
    private static final Duration RETRY = Duration.ofMillis(50);
    /** Slow enough that the hints stay on the screen. */
    private static final int LATER_PERIOD_S = 5;

    private record Change(String title, Runnable action) {}

    private final Links links;
    private final RegistryUsers crew;
    private final LivePage page;
    private final Consumer<String> updateBundle;
    private final PrintStream out;
    private final CountDownLatch stopped = new CountDownLatch(1);

    /** {@code updateBundle} takes a bundle's short name, and refuses if it cannot update it. */
    Demo(Links links, RegistryUsers crew, LivePage page, Consumer<String> updateBundle, PrintStream out) {
        this.page = page;
        this.links = links;
        this.crew = crew;
        this.updateBundle = updateBundle;
        this.out = out;
    }

    /** How long to run, or empty if the arguments are wrong. */
    static OptionalInt seconds(List<String> arguments) {
        Matcher given = ARGUMENTS.matcher(String.join(" ", arguments));
        if (!given.matches()) {
            return OptionalInt.empty();
        }
        return OptionalInt.of(given.group(1) == null ? Integer.MAX_VALUE : Integer.parseInt(given.group(1)));
    }

    /** Refused if nothing flows, at first or after a change. Interrupted by {@link #stop}. */
    void run(int seconds, int domain) throws InterruptedException {
        if (!links.plan().links().isEmpty()) {
            throw new RefusedException("the demo needs a gateway with no links of its own");
        }
        int port = DemoPlan.freeUdpPort();
        links.apply(DemoPlan.plan(port, domain));
        out.printf(
                "A simulated vehicle speaks XRCE over UDP port %d to this gateway, which passes it on to ROS 2"
                        + " (domain %d, this host only).%nRates are measured as samples come out of the link '%s'.%n%n",
                port, domain, DemoPlan.AGENT);
        page.open().ifPresent(address -> out.printf("Watch it in a browser:%n  %s%n%n", address));
        crew.board();
        awaitBothDirections();
        List<Change> changes = List.of(
                new Change("swap from UDP to TCP", this::swapToTcp),
                new Change("update of the bundle 'frame'", () -> updateBundle.accept("frame")),
                new Change("update of the bundle 'registry'", () -> updateBundle.accept("registry")));
        int second = 0;
        if (seconds > changes.size()) {
            measure(++second, 1);
        }
        for (Change change : changes.subList(0, Math.min(seconds, changes.size()))) {
            show(change, ++second);
        }
        suggest(domain, seconds == Integer.MAX_VALUE);
        while (second < seconds) {
            int period = Math.min(LATER_PERIOD_S, seconds - second);
            second += period;
            measure(second, period);
        }
    }

    void stop() {
        stopped.countDown();
    }

    private void awaitBothDirections() throws InterruptedException {
        long startNs = System.nanoTime();
        boolean heard = false;
        while (!heard || crew.flight.obeyed() == 0) {
            if (System.nanoTime() - startNs > FIRST_SAMPLE_PATIENCE.toNanos()) {
                throw failure(heard ? "no command reached the vehicle" : "nothing came from the vehicle");
            }
            crew.sendCommand();
            pause(RETRY);
            heard |= crew.meter.take().of(VehicleTopic.IMU) > 0;
        }
    }

    /** The listener moves first; it reads the old socket until the vehicle has followed. */
    private void swapToTcp() {
        int port = DemoPlan.freeTcpPort();
        links.swap(DemoPlan.AGENT, DemoPlan.address("tcp-listen", port));
        links.swap(DemoPlan.VEHICLE, DemoPlan.address("tcp", port));
    }

    private void show(Change change, int second) throws InterruptedException {
        change.action().run();
        // Samples from before the change are in the reading too, so only a later one proves that the flow goes on.
        long doneNs = System.nanoTime();
        pause(Duration.ofSeconds(1));
        while (!crew.meter.heardSince(doneNs + Duration.ofMillis(500).toNanos())) {
            if (System.nanoTime() - doneNs > FIRST_SAMPLE_PATIENCE.toNanos()) {
                throw failure("nothing flowed after the " + change.title());
            }
            pause(RETRY);
        }
        Meter.Reading reading = measure(second, 0);
        out.printf(
                Locale.ROOT,
                "       %s: longest gap %.1f ms (samples are %d ms apart), %d of %d lost%n",
                change.title(),
                reading.longestGapNs() / 1e6,
                TimeUnit.NANOSECONDS.toMillis(Vehicle.TICK_NS),
                reading.lost(),
                reading.lost() + reading.of(VehicleTopic.IMU));
    }

    private Meter.Reading measure(int second, int periodS) throws InterruptedException {
        pause(Duration.ofSeconds(periodS));
        Meter.Reading reading = crew.meter.take();
        StringBuilder line = new StringBuilder(String.format(Locale.ROOT, "%3d s", second));
        for (VehicleTopic feed : VehicleTopic.values()) {
            line.append(
                    String.format(Locale.ROOT, "  %s %.0f Hz", feed.label, reading.of(feed) * 1e9 / reading.spanNs()));
        }
        out.printf(Locale.ROOT, "%s  commands %d  %s%n", line, crew.flight.obeyed(), crew.flight.describe());
        return reading;
    }

    private void suggest(int domain, boolean endless) {
        out.println();
        out.println("""
                While the demo runs, try in another terminal:
                  skybridge shell sky:links        (or sky:sessions, sky:topics, sky:routes, lb)
                  skybridge shell sky:swap %s 'tcp-listen://127.0.0.1:%d'
                  skybridge shell sky:swap %s 'tcp://127.0.0.1:%2$d'
                With ROS 2:
                  export ROS_DOMAIN_ID=%4$d ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST   # on Humble: ROS_LOCALHOST_ONLY=1
                  ros2 topic echo %5$s
                  ros2 topic pub --once %6$s %7$s '{linear: {z: 1.0}}'""".formatted(
                        DemoPlan.AGENT,
                        DemoPlan.freeTcpPort(),
                        DemoPlan.VEHICLE,
                        domain,
                        VehicleTopic.POSE.topic,
                        Vehicle.COMMAND_TOPIC,
                        Vehicle.COMMAND_TYPE));
        out.println(endless ? "Ctrl-C ends the demo.\n" : "");
    }

    private void pause(Duration time) throws InterruptedException {
        if (stopped.await(time.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new InterruptedException();
        }
    }

    private RefusedException failure(String what) {
        return new RefusedException(what + "; "
                + links.links().stream()
                        .map(link -> link.name() + ": " + link.status() + ", dropped " + link.drops())
                        .collect(Collectors.joining("; ")));
    }
}
