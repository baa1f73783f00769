package org.skybridge.launcher.options;

import java.util.List;
import org.skybridge.launcher.process.Failure;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code skybridge completion}. */
public final class Completion {
    private static final String USAGE = "Usage: source <(skybridge completion), in bash or zsh";
    private static final List<String> GATEWAYS =
            List.of("run", "udp4", "udp6", "tcp4", "tcp6", "serial", "multiserial", "pseudoterminal", "canfd");

    private Completion() {}

    public static void print(List<String> args) {
        if (args.equals(List.of("--help")) || args.equals(List.of("-h"))) {
            System.out.println(USAGE);
        } else if (args.isEmpty()) {
            System.out.print(AutoComplete.bash("skybridge", new CommandLine(commands())));
        } else {
            throw Failure.usage("completion takes no arguments; see 'skybridge completion --help'");
        }
    }

    private static CommandSpec commands() {
        CommandSpec all = taking("--version");
        GATEWAYS.forEach(name -> all.addSubcommand(name, GatewayOptions.specOf(name)));
        // Bundles parse these commands' options, so their names are repeated here.
        return all.addSubcommand("demo", taking("--seconds"))
                .addSubcommand(
                        "mavlink-router",
                        taking(
                                "--conf-dir",
                                "--conf-file",
                                "--debug-log-level",
                                "--endpoint",
                                "--endpoints",
                                "--log",
                                "--metrics",
                                "--record",
                                "--report_msg_statistics",
                                "--sniffer-sysid",
                                "--syslog",
                                "--tcp-endpoint",
                                "--tcp-port",
                                "--telemetry-log",
                                "--verbose",
                                "--web"))
                .addSubcommand(
                        "bag", taking("--end", "--format", "--json", "--output", "--start", "--topics", "--types"))
                .addSubcommand(
                        "replay",
                        taking(
                                "--commands",
                                "--domain",
                                "--end",
                                "--loop",
                                "--rate",
                                "--ros-range",
                                "--start",
                                "--to-devices",
                                "--topics",
                                "--types",
                                "--wait"))
                .addSubcommand("check", taking())
                .addSubcommand("types", taking())
                .addSubcommand("shell", taking())
                .addSubcommand("completion", taking());
    }

    private static CommandSpec taking(String... options) {
        CommandSpec spec =
                CommandSpec.create().addOption(OptionSpec.builder("--help").build());
        for (String option : options) {
            spec.addOption(OptionSpec.builder(option).build());
        }
        return spec;
    }
}
