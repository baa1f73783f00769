package org.skybridge.record.replay;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.registry.Registry;
import org.skybridge.api.types.MessageType;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.RouteInfo;
import org.skybridge.internal.support.UserFiles;
import org.skybridge.internal.text.Words;
import org.skybridge.record.mcap.McapReader;
import picocli.CommandLine;

/** {@code skybridge replay}: checks the file, opens a DDS link, plays, and says how that went. */
public record Replay(
        Links links,
        Registry registry,
        Loop loop,
        Function<String, @Nullable MessageType> types,
        Supplier<List<RouteInfo>> routes,
        PrintStream out,
        PrintStream err) {
    private static final long NOTABLY_LATE_NS = TimeUnit.SECONDS.toNanos(1);

    public int run(List<String> arguments, Map<String, String> environment) {
        ReplayOptions options = new ReplayOptions();
        CommandLine line = new CommandLine(options).setExpandAtFiles(false);
        Plan plan;
        long waitMs;
        try {
            line.parseArgs(arguments.toArray(String[]::new));
            if (options.help) {
                out.print(line.getUsageMessage(CommandLine.Help.Ansi.OFF));
                return 0;
            }
            waitMs = options.waitMs();
            plan = options.plan(environment);
            for (LinkSpec link : plan.links()) {
                link.options().forEach((key, value) -> links.checkOption(link.protocol(), key, value));
            }
        } catch (CommandLine.ParameterException | RefusedException e) {
            return fail(2, e.getMessage() + "; see 'skybridge replay --help'");
        }
        try {
            return play(locate(options.file), plan, options.toDevices, waitMs);
        } catch (IOException | RefusedException e) {
            return fail(1, "cannot replay " + options.file + ": " + UserFiles.reason(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return fail(1, "the replay was interrupted");
        }
    }

    private int play(Path file, Plan plan, boolean toDevices, long waitMs) throws IOException, InterruptedException {
        RecordingSummary contents = new RecordingSummary();
        McapReader.Outcome survey = McapReader.survey(file, contents);
        if (survey.damaged() > 0 && !toDevices) {
            throw new RefusedException("it is damaged where it may say which topics go to a device");
        }
        if (!survey.complete()) {
            err.println("the file was cut short; playing what it has");
        }
        links.apply(plan);
        RealTimePace pace = new RealTimePace(loop, contents.durationNs(), out::println);
        Player player = new Player(
                contents,
                registry,
                types,
                topic -> !toDevices && contents.isCommand(topic, plan.commands()),
                pace,
                err::println);
        try {
            player.advertise();
            out.println(Words.printable("playing " + file + " (" + RealTimePace.seconds(contents.durationNs())
                    + ") in domain " + plan.domain()));
            Thread.sleep(waitMs);
            McapReader.Outcome outcome = McapReader.read(file, player);
            pace.letLoopCatchUp();
            Thread.sleep(waitMs);
            pace.letLoopCatchUp();
            return report(player, outcome, pace);
        } finally {
            player.close();
        }
    }

    private int report(Player player, McapReader.Outcome outcome, RealTimePace pace) {
        out.println("published " + Words.count(player.published(), "sample") + " on "
                + Words.count(player.topics(), "topic")
                + (player.leftOut() > 0 ? "; left out " + player.leftOut() : ""));
        if (pace.latestNs() > NOTABLY_LATE_NS) {
            err.println("samples were up to " + RealTimePace.seconds(pace.latestNs())
                    + " late: the file is not in time order, or this machine fell behind");
        }
        Map<String, Long> drops = new TreeMap<>();
        routes.get().forEach(route -> route.drops().forEach((reason, count) -> drops.merge(reason, count, Long::sum)));
        List<String> faults = new ArrayList<>();
        if (outcome.damaged() > 0) {
            faults.add(outcome.damaged() + " damaged chunks or records were skipped");
        }
        if (player.unusable() > 0) {
            faults.add(player.unusable() + " samples were compressed, not plain CDR, or too large");
        }
        if (!drops.isEmpty()) {
            faults.add("routes dropped " + drops);
        }
        if (player.published() == 0) {
            faults.add("nothing was published");
        }
        return faults.isEmpty() ? 0 : fail(1, String.join("; ", faults));
    }

    private static Path locate(Path given) throws IOException {
        if (!Files.isDirectory(given)) {
            // It is read twice, which a pipe does not allow.
            if (Files.exists(given) && !Files.isRegularFile(given)) {
                throw new RefusedException("it is not a regular file");
            }
            return given;
        }
        List<Path> parts = new ArrayList<>();
        try (DirectoryStream<Path> found = Files.newDirectoryStream(given, "*.{mcap,db3,zstd}")) {
            found.forEach(parts::add);
        }
        if (parts.size() != 1) {
            throw new RefusedException("the folder has " + parts.size() + " recordings; name one MCAP file");
        }
        return parts.get(0);
    }

    private int fail(int status, String message) {
        err.println("skybridge: " + Words.printable(message));
        return status;
    }
}
