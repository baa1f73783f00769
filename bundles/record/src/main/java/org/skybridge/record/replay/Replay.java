package org.skybridge.record.replay;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.record.bag.Bag;
import org.skybridge.record.bag.Channel;
import org.skybridge.record.bag.Damage;
import picocli.CommandLine;

/** {@code skybridge replay}: checks the file, opens a DDS link, plays, and says how that went. */
public record Replay(
        Links links,
        Registry registry,
        Loop loop,
        Types types,
        Path scratch,
        Supplier<List<RouteInfo>> routes,
        PrintStream out,
        PrintStream err) {
    private static final long NOTABLY_LATE_NS = TimeUnit.SECONDS.toNanos(1);

    /** Between two rounds of a loop, so that a recording of one sample floods nothing. */
    private static final long ROUND_PAUSE_MS = 100;

    public int run(List<String> arguments, Map<String, String> environment) {
        ReplayOptions options = new ReplayOptions();
        CommandLine line = new CommandLine(options).setExpandAtFiles(false);
        Plan plan;

        try {
            line.parseArgs(arguments.toArray(String[]::new));
            if (options.help) {
                out.print(line.getUsageMessage(CommandLine.Help.Ansi.OFF));
                return 0;
            }
            options.check();
            plan = options.plan(environment);
            for (LinkSpec link : plan.links()) {
                link.options()
                        .forEach((key, value) -> links.protocol(link.protocol()).checkOption(key, value));
            }
        } catch (CommandLine.ParameterException | RefusedException e) {
            return fail(2, e.getMessage() + "; see 'skybridge replay --help'");
        }
        try (Bag bag = options.part.open(scratch)) {
            return play(bag, plan, options);
        } catch (InterruptedException | ClosedByInterruptException e) {
            Thread.currentThread().interrupt();
            out.println("stopped");
            return 1;
        } catch (IOException | RefusedException e) {
            return fail(1, "cannot replay " + options.part.name() + ": " + UserFiles.reason(e));
        }
    }

    private int play(Bag bag, Plan plan, ReplayOptions options) throws IOException, InterruptedException {
        List<Channel> channels = bag.select(options.part.topics);
        if (bag.hasDamagedMarks() && !options.toDevices) {
            throw new RefusedException("it is damaged where it may say which topics go to a device");
        }
        if (bag.isCutShort()) {
            err.println("the file was cut short; playing what it has");
        }
        if (channels.stream().anyMatch(Channel::isUlog)) {
            options.part.loadTypes(types, err);
        }
        links.apply(plan);
        RealTimePace pace = new RealTimePace(loop, bag.durationNs(), options.rate, out::println);
        Player player = new Player(
                registry,
                types,
                topic -> !options.toDevices && bag.isCommand(topic, plan.commands()),
                pace,
                err::println);
        try {
            player.advertise(channels);
            out.println(Words.printable("playing " + options.part.name() + " (" + RealTimePace.seconds(bag.durationNs())
                    + ") in domain " + plan.domain()));
            Thread.sleep(options.waitMs());
            Set<Channel> wanted = Set.copyOf(channels);
            Damage damage = bag.read(wanted, options.part.startNs(), options.part.endNs(), player);
            if (options.loop && !damage.isEmpty()) {
                err.println(Words.printable(damage.toString()));
            }
            while (options.loop && player.published() > 0) {
                Thread.sleep(ROUND_PAUSE_MS);
                pace.rewind();
                bag.read(wanted, options.part.startNs(), options.part.endNs(), player);
            }
            pace.letLoopCatchUp();
            Thread.sleep(options.waitMs());
            pace.letLoopCatchUp();
            return report(player, damage, pace);
        } finally {
            // Closing waits for the loop, which an interrupted thread cannot.
            Thread.interrupted();
            player.close();
        }
    }

    private int report(Player player, Damage damage, RealTimePace pace) {
        out.println("published " + Words.count(player.published(), "sample") + " on "
                + Words.count(player.topics(), "topic")
                + (player.leftOut() > 0 ? "; left out " + player.leftOut() : ""));
        if (pace.latestNs() > NOTABLY_LATE_NS) {
            err.println("samples were up to " + RealTimePace.seconds(pace.latestNs())
                    + " late, since this machine fell behind");
        }
        Map<String, Long> drops = new TreeMap<>();
        routes.get().forEach(route -> route.drops().forEach((reason, count) -> drops.merge(reason, count, Long::sum)));
        List<String> faults = new ArrayList<>();
        if (!damage.isEmpty()) {
            faults.add(damage.toString());
        }
        if (player.unusable() > 0) {
            faults.add(player.unusable() + " samples were not plain CDR, did not fit their type, or were too large");
        }
        if (!drops.isEmpty()) {
            faults.add("routes dropped " + drops);
        }
        if (player.published() == 0) {
            faults.add("nothing was published");
        }
        return faults.isEmpty() ? 0 : fail(1, String.join("; ", faults));
    }

    private int fail(int status, String message) {
        err.println("skybridge: " + Words.printable(message));
        return status;
    }
}
