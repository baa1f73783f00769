package org.skybridge.record.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.Commands;
import org.skybridge.api.plan.LinkSpec;
import org.skybridge.api.plan.TopicPattern;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.core.Rule;
import org.skybridge.internal.support.Quantities;
import org.skybridge.record.bag.BagOptions;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command line of {@code skybridge replay}, which picocli fills in. */
@Command(
        name = "skybridge replay",
        description = "Publishes a recording to ROS 2 over DDS, at its own pace.",
        sortOptions = false)
final class ReplayOptions {
    private static final String LINK = "ros";
    private static final int LONGEST_WAIT_SECONDS = 3600;

    private static final double SLOWEST = 0.001;
    private static final double FASTEST = 1000;

    @Mixin
    BagOptions part = new BagOptions();

    @Option(names = "--rate", paramLabel = "FACTOR", description = "Play this many times as fast. Default: 1.")
    double rate = 1;

    @Option(names = "--loop", description = "Start again at the end, until Ctrl-C.")
    boolean loop;

    @Option(
            names = "--ros-range",
            paramLabel = "RANGE",
            description = "How far DDS reaches: localhost, host or subnet. Default: host.")
    @Nullable
    String range;

    @Option(names = "--domain", paramLabel = "N", description = "The DDS domain. Default: ROS_DOMAIN_ID, else 0.")
    @Nullable
    String domain;

    @Option(
            names = "--to-devices",
            description = "Also publish commands. Any gateway in range passes them to its devices.")
    boolean toDevices;

    @Option(
            names = "--commands",
            paramLabel = "TOPIC",
            split = ",",
            description =
                    "Topics to leave out as commands, beside PX4's, ArduPilot's and those that the recording marks.")
    List<String> commands = new ArrayList<>();

    @Option(
            names = "--wait",
            paramLabel = "SECONDS",
            description =
                    "How long subscribers get to connect before the start, and to catch up after the end. Default: 2.")
    double waitSeconds = 2;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Print this help.")
    boolean help;

    void check() {
        part.check();
        if (!(rate >= SLOWEST && rate <= FASTEST)) {
            throw new RefusedException("--rate takes a factor from 0.001 to 1000, not " + rate);
        }
        if (!(waitSeconds >= 0 && waitSeconds <= LONGEST_WAIT_SECONDS)) {
            throw new RefusedException("--wait takes 0 to " + LONGEST_WAIT_SECONDS + " seconds, not " + waitSeconds);
        }
    }

    long waitMs() {
        return Math.round(waitSeconds * 1000);
    }

    /** One DDS link, and one route to it. There is no link to a device. */
    Plan plan(Map<String, String> environment) {
        int number = domain == null
                ? Plan.domainIn(environment)
                : (int) Quantities.wholeNumber("--domain", domain, 0, Topic.MAX_DOMAIN);
        Map<String, String> options = range == null ? Map.of() : Map.of("range", range.toLowerCase(Locale.ROOT));
        return new Plan(
                List.of(new LinkSpec(LINK, "dds", List.of(), number, "", options)),
                List.of(Rule.of(TopicId.LOCAL, LINK, TopicPattern.ALL, Rule.Kind.ALLOW, "replay")),
                number,
                new Commands(commands.stream().map(Commands::parse).toList()));
    }
}
