package org.skybridge.shell.commands;

import java.util.List;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.core.Links;
import org.skybridge.shell.format.Dashboard;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The live view. It draws over the screen and changes no mode, so ending it leaves nothing to restore. */
public final class TopCommand {
    private static final String HOME = "\033[H";
    private static final String CLEAR_LINE = "\033[K";
    private static final String CLEAR_BELOW = "\033[J";

    private final Services services;
    private final ShellClient caller;

    TopCommand(Services services, ShellClient caller) {
        this.caller = caller;
        this.services = services;
    }

    @Command(name = "top", description = "Show links, topics and the loop, live")
    public void top(
            @Option(
                            names = "-n",
                            paramLabel = "N",
                            defaultValue = "",
                            description = "end after this many seconds; 1 if there is no terminal")
                    String count,
            @Option(names = "--json", description = "print one JSON object each second") boolean json) {
        boolean screen = caller.columns() > 0 && !json;
        long frames = count.isEmpty() && caller.columns() == 0 ? 1 : ShellClient.count(count);
        Dashboard dashboard = new Dashboard();
        long lastNs = System.nanoTime();
        takeFrame(dashboard, 1);
        for (long i = 0; i < frames; i++) {
            caller.sleepUntil(lastNs + ShellClient.SECOND_NS);
            long nowNs = System.nanoTime();
            Dashboard.Frame frame = takeFrame(dashboard, (nowNs - lastNs) / 1e9);
            lastNs = nowNs;
            if (screen) {
                List<String> lines = frame.lines(caller.columns() - 1, Math.max(1, caller.rows() - 1));
                System.out.print(HOME + String.join(CLEAR_LINE + "\n", lines) + CLEAR_LINE + "\n" + CLEAR_BELOW);
            } else if (!ListCommands.printedAsJson(json, frame)) {
                System.out.println(String.join("\n", frame.lines(0, 0)));
            }
        }
    }

    /** The view outlasts an update of the links or the registry. */
    private Dashboard.Frame takeFrame(Dashboard dashboard, double seconds) {
        Links links = services.links;
        Registry registry = services.registry;
        return dashboard.next(
                seconds,
                services.loop().info(),
                links == null ? List.of() : links.links(),
                registry == null ? List.of() : registry.topics());
    }
}
