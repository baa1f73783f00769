package org.skybridge.launcher.options;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.skybridge.launcher.process.Failure;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** The options of the commands that start a gateway, with their help. {@link GatewayCommand} gives them meaning. */
final class GatewayOptions {
    /** A flag and its value that a launch file has written as one argument. */
    private static final Pattern JOINED = Pattern.compile("\\s*(--?[A-Za-z][\\w-]*)\\s+(.*\\S)\\s*");

    /** The Agent's flags that only some of its transports have. It passes over them elsewhere, and so do we. */
    private static final List<List<String>> OF_SOME_TRANSPORTS = List.of(
            List.of("-p", "--port"), List.of("-b", "--baudrate"), List.of("-D", "--dev"), List.of("-I", "--id"));

    private GatewayOptions() {}

    /** Empty if it was asked for help, which it has printed. */
    static Optional<ParseResult> parse(String command, List<String> args) {
        CommandSpec spec = specOf(command);
        String[] words = args.stream()
                .filter(arg -> !arg.isBlank())
                .flatMap(GatewayOptions::split)
                .toArray(String[]::new);
        // Looking for the converters of java.sql and java.time would load those classes.
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        CommandLine parser = new CommandLine(spec).setExpandAtFiles(false);
        ParseResult given;
        try {
            given = parser.parseArgs(words);
        } catch (ParameterException e) {
            throw Failure.usage(
                    Stream.of(words)
                                    .flatMap(word -> advice(word, spec).stream())
                                    .findFirst()
                                    .orElse(e.getMessage()) + "; see 'skybridge " + command + " --help'");
        }
        if (given.isUsageHelpRequested()) {
            parser.usage(System.out);
            return Optional.empty();
        }
        return Optional.of(given);
    }

    private static Stream<String> split(String arg) {
        Matcher joined = JOINED.matcher(arg);
        return joined.matches() ? Stream.of(joined.group(1), joined.group(2)) : Stream.of(arg);
    }

    /** What to write in place of a word such as {@code baudrate=115200} or {@code --baud}. */
    private static Optional<String> advice(String word, CommandSpec spec) {
        if (word.matches("-P\\d*|--p2p(=.*)?")) {
            return Optional.of(word + " is not supported; gateways reach each other through DDS or Zenoh");
        }
        String[] parts = word.replaceFirst("^-+", "").split(":?=", 2);
        String key = parts[0].toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
        if (key.length() < 3 || spec.optionsMap().containsKey(word.replaceFirst("=.*", ""))) {
            return Optional.empty();
        }
        return spec.options().stream()
                .filter(option -> !option.hidden())
                .map(OptionSpec::longestName)
                .filter(flag -> flag.replace("-", "").startsWith(key) || key.startsWith(flag.replace("-", "")))
                .findFirst()
                .map(flag -> "'" + word + "' is no option; write " + flag + (parts.length > 1 ? " " + parts[1] : ""));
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
                spec.addOption(discovery().build());
            }
            case "serial", "multiserial" -> {
                if (command.equals("serial")) {
                    add(spec, "PATH", "The serial port.", "-D", "--dev");
                } else {
                    spec.addOption(option("PATHS", "The serial ports, separated by spaces.", "-D", "--devs")
                            .type(String[].class)
                            .arity("1..*")
                            .build());
                }
                add(spec, "FILE", "A file with a port on each line, in place of -D.", "-f", "--file");
                add(spec, "BAUD", "The baud rate, or 'auto'. Default: 115200.", "-b", "--baudrate");
                spec.addOption(OptionSpec.builder("-fc", "--flow-control")
                        .description("Use RTS and CTS.")
                        .build());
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
            spec.addOption(option("FILE", "Rules of your own for converting messages. Repeatable.", "--translate")
                    .type(String[].class)
                    .build());
            add(spec, "XML", "Profiles for clients that create entities by reference.", "-r", "--refs");
            add(
                    spec,
                    "NAME",
                    "dds, or ced to join the devices only to each other. Default: dds.",
                    "-m",
                    "--middleware");
            for (List<String> names : OF_SOME_TRANSPORTS) {
                if (spec.findOption(names.get(0)) == null) {
                    spec.addOption(option("", "", names.toArray(new String[0]))
                            .hidden(true)
                            .build());
                }
            }
            if (spec.findOption("-d") == null) {
                spec.addOption(discovery().hidden(true).build());
            }
            spec.usageMessage()
                    .footer(
                            "%nAfter --ros-args, each -r FROM:=TO renames the devices' topics and services;",
                            "__ns:=/NAME gives them a namespace. Other ROS arguments have no effect.");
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

    private static OptionSpec.Builder discovery() {
        return option("PORT", "Answer clients that look for an agent. Default port: 7400.", "-d", "--discovery")
                .arity("0..1")
                .fallbackValue("7400");
    }
}
