package org.skybridge.launcher.options;

import java.util.List;
import java.util.Optional;
import org.skybridge.launcher.process.Failure;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** The options of the commands that start a gateway, with their help. {@link GatewayCommand} gives them meaning. */
final class GatewayOptions {
    private GatewayOptions() {}

    /** Empty if it was asked for help, which it has printed. */
    static Optional<ParseResult> parse(String command, List<String> args) {
        CommandSpec spec = specOf(command);
        for (String arg : args) {
            refuseUnsupported(arg);
        }
        // Looking for the converters of java.sql and java.time would load those classes.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        CommandLine parser = new CommandLine(spec).setExpandAtFiles(false);
        ParseResult given;
        try {
            given = parser.parseArgs(args.toArray(new String[0]));
        } catch (ParameterException e) {
            throw Failure.usage(e.getMessage() + "; see 'skybridge " + command + " --help'");
        }
        if (given.isUsageHelpRequested()) {
            parser.usage(System.out);
            return Optional.empty();
        }
        return Optional.of(given);
    }

    static CommandSpec specOf(String command) {
        CommandSpec spec = CommandSpec.create().name("skybridge " + command);
        spec.usageMessage().sortOptions(false);
        switch (command) {
            case "run" ->
                spec.addPositional(PositionalParamSpec.builder()
                        .paramLabel("FILE")
                        .index("0")
                        .required(true)
                        .type(String.class)
                        .description("The gateway file.")
                        .build());
            case "udp4", "udp6", "tcp4", "tcp6" -> {
                spec.addOption(option("PORT", "The port to listen on.", "-p", "--port")
                        .required(true)
                        .build());
                add(spec, "ADDRESS", "The address to listen on. Default: loopback.", "--bind");
            }
            case "serial", "multiserial" -> {
                if (command.equals("serial")) {
                    add(spec, "PATH", "The serial port.", "-D", "--dev");
                } else {
                    add(spec, "PATHS", "The serial ports, separated by spaces.", "-D", "--devs");
                }
                add(spec, "FILE", "A file with a port on each line, in place of -D.", "-f", "--file");
                add(spec, "BAUD", "The baud rate, or 'auto'. Default: 115200.", "-b", "--baudrate");
            }
            case "pseudoterminal" ->
                add(spec, "BAUD", "The rate that the terminal reports. Default: 115200.", "-b", "--baudrate");
            case "canfd" ->
                spec.addOption(option("INTERFACE", "The CAN interface.", "-D", "--dev")
                        .required(true)
                        .build());
            default -> throw Failure.usage("unknown command '" + command + "'; see 'skybridge --help'");
        }
        if (!command.equals("run")) {
            add(spec, "RANGE", "How far DDS reaches: localhost, host or subnet. Default: host.", "--ros-range");
            add(spec, "TIME", "Drop what has waited longer, such as 200ms or 2s. Default: 500ms.", "--max-age");
            spec.addOption(option(
                            "TOPIC",
                            "Topics and services that must reach one vehicle only, beside PX4's and ArduPilot's.",
                            "--commands")
                    .type(String[].class)
                    .splitRegex(",")
                    .build());
            spec.addOption(
                    option("DIR", "Message definitions that the ROS nodes were built with. Repeatable.", "--types")
                            .type(String[].class)
                            .build());
            spec.addOption(option(
                            "DIR",
                            "Message definitions that the firmware may have been built with. Repeatable.",
                            "--device-types")
                    .type(String[].class)
                    .build());
            add(spec, "XML", "Profiles for clients that create entities by reference.", "-r", "--refs");
            add(spec, "dds", "The middleware; dds is the only one.", "-m", "--middleware");
            spec.usageMessage()
                    .footer(
                            "%nAfter --ros-args, each -r FROM:=TO renames the devices' topics and services;",
                            "__ns:=/NAME gives them a namespace, and __node:=NAME renames their nodes.");
        }
        add(spec, "[HOST:]PORT", "Serve Prometheus metrics. Default: $SKYBRIDGE_METRICS, else none.", "--metrics");
        add(spec, "[HOST:]PORT", "Serve the live page and Foxglove's protocol. Default host: loopback.", "--web");
        add(spec, "DIR", "Record every topic into this folder.", "--record");
        add(spec, "0..6", "How much to log. Default: 4.", "-v", "--verbose");
        return spec.addOption(OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("Print this help.")
                .build());
    }

    private static void add(CommandSpec spec, String label, String description, String... names) {
        spec.addOption(option(label, description, names).build());
    }

    private static OptionSpec.Builder option(String label, String description, String... names) {
        return OptionSpec.builder(names).paramLabel(label).type(String.class).description(description);
    }

    private static void refuseUnsupported(String arg) {
        String flag = arg.replaceFirst("(=.*|(?<=^-[dP])\\d+)$", "");
        String why = switch (flag) {
            case "-d", "--discovery" -> "give each client the gateway's address";
            case "-P", "--p2p" -> "gateways reach each other through DDS or Zenoh";

            case "-I", "--id" -> "the gateway answers each device under that device's own CAN identifier";
            case "-fc", "--flow-control" -> "set flow control in a gateway file";
            default -> "";
        };
        if (!why.isEmpty()) {
            throw Failure.usage(flag + " is not supported; " + why);
        }
    }
}
