package org.skybridge.launcher.options;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import java.util.stream.Stream;
import org.skybridge.internal.text.Words;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.StateFolder;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;

/** The command lines that start a gateway: {@code run FILE}, and MicroXRCEAgent's, which become a gateway file. */
public final class GatewayCommand {
    public static final String MAVLINK_ROUTER = "mavlink-router";

    private static final List<Level> VERBOSITY =
            List.of(Level.OFF, Level.SEVERE, Level.SEVERE, Level.WARNING, Level.INFO, Level.FINE, Level.FINEST);
    private static final List<String> RANGES = List.of("localhost", "host", "subnet");
    private static final int LONGEST_PORT_LIST = 65_536;

    private final String command;
    private final ParseResult given;
    private final List<String> remaps;
    private final List<String> notices = new ArrayList<>();

    private GatewayCommand(String command, ParseResult given, RosArguments ros) {
        remaps = ros.remaps();
        notices.addAll(ros.notices());
        List<String> unused = new ArrayList<>();
        given.matchedOptions().stream().filter(OptionSpec::hidden).forEach(option -> unused.add(option.longestName()));
        unused.addAll(ros.unused());
        if (!unused.isEmpty()) {
            notices.add("these arguments have no effect: " + String.join(" ", unused));
        }
        this.command = command;
        this.given = given;
    }

    /** Empty if it was asked for help, which it has printed. */
    public static Optional<GatewaySettings> parse(String command, List<String> words) {
        RosArguments ros = RosArguments.split(words);
        if (command.equals("run") && !ros.remaps().isEmpty()) {
            throw Failure.usage("-r " + ros.remaps().get(0)
                    + " is not supported with a gateway file; give its link a 'remap' list");
        }
        return GatewayOptions.parse(command, ros.others())
                .map(given -> new GatewayCommand(command, given, ros))
                .map(parsed -> parsed.withSections(parsed.withMetrics(parsed.gateway())));
    }

    /** Takes out the options that every gateway has. A bundle reads the other words. */
    public static GatewaySettings mavlinkRouter(List<String> words) {
        List<String> own = new ArrayList<>(List.of(MAVLINK_ROUTER));
        List<String> imported = new ArrayList<>(own);
        for (int i = 0; i < words.size(); i++) {
            boolean isValue = i > 0 && words.get(i - 1).matches("--(metrics|web|record)");
            (isValue || words.get(i).matches("--(metrics|web|record)(=.*)?") ? own : imported).add(words.get(i));
        }
        String line = String.join("\0", imported);
        // The command's name stands in for the file that 'run' needs.
        GatewayCommand options = new GatewayCommand(
                "run", GatewayOptions.parse("run", own).orElseThrow(), RosArguments.split(List.of()));
        return options.withSections(options.withMetrics(new GatewaySettings(
                GatewaySettings.name(MAVLINK_ROUTER, line),
                Map.of(GatewaySettings.IMPORT, line),
                Level.INFO,
                List.of())));
    }

    private GatewaySettings gateway() {
        Level level = VERBOSITY.get(number("--verbose", "4", 0, VERBOSITY.size() - 1));
        if (command.equals("run")) {
            Path file = Path.of(given.matchedPositionalValue(0, "")).toAbsolutePath();
            requireFile(file);
            return new GatewaySettings(
                    GatewaySettings.nameOfFile(file), Map.of("skybridge.file", file.toString()), level, notices);
        }

        if (command.equals("canfd")) {
            String name = text("--dev", "");
            return agent(name, List.of("can:" + escape(name)), "", level);
        }
        if (command.equals("pseudoterminal")) {
            return pseudoterminal(level);
        }
        return command.endsWith("serial") ? serial(level) : listener(level);
    }

    private GatewaySettings withMetrics(GatewaySettings gateway) {
        String where = text("--metrics", System.getenv().getOrDefault("SKYBRIDGE_METRICS", ""));
        return where.isBlank() ? gateway : gateway.with(GatewaySettings.METRICS, where);
    }

    private GatewaySettings withSections(GatewaySettings gateway) {
        String yaml = "";
        if (given.hasMatchedOption("--web")) {
            yaml += "web: " + quote(text("--web", "")) + "\n";
        }
        if (given.hasMatchedOption("--record")) {
            yaml += "record: { folder: " + quote(text("--record", "")) + " }\n";
        }
        return yaml.isEmpty() ? gateway : gateway.with(GatewaySettings.OPTIONS, yaml);
    }

    private GatewaySettings listener(Level level) {
        boolean ipv6 = command.endsWith("6");
        int port = number("--port", "", 1, 65_535);
        String host = text("--bind", ipv6 ? "::1" : "127.0.0.1").replaceFirst("^\\[(.*)]$", "$1");
        if (!host.matches(ipv6 ? "[\\w.]*:[\\w.:]*(%[\\w.-]+)?" : "[\\w.-]+")) {
            throw Failure.usage("--bind needs an IPv" + (ipv6 ? 6 : 4) + " address with no port, not '" + host + "'");
        }
        String address = (ipv6 ? "[" + escape(host) + "]" : host) + ":" + port;
        if (!given.hasMatchedOption("--bind")) {
            notices.add("only this host can reach " + address
                    + "; for a device on a network, add --bind with this host's address there (--bind "
                    + (ipv6 ? "::" : "0.0.0.0") + " opens it to every network)");
        }
        return agent(String.valueOf(port), List.of(command.substring(0, 3) + "-listen://" + address), "", level);
    }

    private GatewaySettings serial(Level level) {
        String baud = text("--baudrate", "").equalsIgnoreCase("auto")
                ? "auto"
                : String.valueOf(number("--baudrate", "115200", 1, 100_000_000));
        List<Path> ports =
                ports().stream().map(port -> Path.of(port).toAbsolutePath()).toList();
        if (Set.copyOf(ports).size() < ports.size()) {
            throw Failure.usage("a serial port is named twice");
        }
        List<String> addresses =
                ports.stream().map(port -> "serial:" + escape(port.toString())).toList();
        String flow = given.hasMatchedOption("--flow-control") ? "&flow=rtscts" : "";
        return agent(String.valueOf(ports.get(0).getFileName()), addresses, "?baud=" + baud + flow, level);
    }

    private GatewaySettings pseudoterminal(Level level) {
        String name = GatewaySettings.name(command, "");
        Path link = StateFolder.locate(name).resolve("pty");
        String address = "pty:" + escape(link.toString()) + "?baud=" + number("--baudrate", "115200", 50, 100_000_000);
        notices.add("the pseudo-terminal is at " + link);
        return new GatewaySettings(name, agent("", List.of(address), "", level).properties(), level, notices);
    }

    private List<String> ports() {
        if (given.hasMatchedOption("-D") == given.hasMatchedOption("-f")) {
            throw Failure.usage(command + " needs either -D PATH or -f FILE");
        }
        boolean one = command.equals("serial");
        String source = given.hasMatchedOption("-f") ? text("-f", "") : "-D";
        String list = given.hasMatchedOption("-f")
                ? read(Path.of(source))
                : one
                        ? text("-D", "")
                        : String.join(" ", given.matchedOptionValue("-D", new String[0]))
                                .replaceAll("\\s+", "\n");
        List<String> ports =
                list.lines().map(String::strip).filter(line -> !line.isEmpty()).toList();
        if (ports.isEmpty()) {
            throw Failure.usage(source + " names no serial port");
        }
        if (ports.stream().anyMatch(port -> !Words.printable(port).equals(port))) {
            throw Failure.usage(source + " must name serial ports in plain UTF-8 text");
        }
        return one ? ports.subList(0, 1) : ports;
    }

    private static String read(Path file) {
        try (var in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(LONGEST_PORT_LIST);
            if (in.read() >= 0) {
                throw new Failure(file + " is too long for a list of serial ports");
            }
            return new String(bytes, StandardCharsets.UTF_8).replace("\uFEFF", "");
        } catch (IOException e) {
            throw new Failure("cannot read " + file, e);
        }
    }

    private GatewaySettings agent(String label, List<String> addresses, String parameters, Level level) {
        String options = "";
        if (given.hasMatchedOption("--refs")) {
            Path file = Path.of(text("--refs", "")).toAbsolutePath();
            requireFile(file);
            options = ", refs: " + quote(file.toString());
        }
        if (given.hasMatchedOption("--discovery")
                && !given.matchedOption("--discovery").hidden()) {
            options += ", discovery: " + number("--discovery", "", 1, 65_535);
        }
        if (!remaps.isEmpty()) {
            options += ", remap: " + remaps.stream().map(GatewayCommand::quote).toList();
        }
        if (given.hasMatchedOption("--device-types")) {
            options += ", types: " + list("--device-types");
        }
        StringBuilder yaml = new StringBuilder("links:\n");
        for (int i = 0; i < addresses.size(); i++) {
            yaml.append("  device" + (i == 0 ? "" : i + 1) + ": { protocol: xrce-agent, at: "
                    + quote(addresses.get(i) + parameters) + options + " }\n");
        }
        if (reachesRos()) {
            yaml.append("  ros: { protocol: dds" + range() + " }\n");
        }
        if (given.hasMatchedOption("--max-age")) {
            yaml.append("max_age: " + quote(text("--max-age", "")) + "\n");
        }
        if (given.hasMatchedOption("--commands")) {
            yaml.append("commands: " + list("--commands") + "\n");
        }
        if (given.hasMatchedOption("--translate")) {
            yaml.append("translate: " + list("--translate") + "\n");
        }
        if (given.hasMatchedOption("--types")) {
            yaml.append("types: " + list("--types") + "\n");
        }
        String name = GatewaySettings.name(command + "-" + label, String.join(" ", addresses));
        return new GatewaySettings(name, Map.of("skybridge.yaml", yaml.toString()), level, notices);
    }

    /** To the Agent, rtps is an older name for dds. */
    private boolean reachesRos() {
        String middleware = text("--middleware", "dds").toLowerCase(Locale.ROOT);
        if (!List.of("dds", "rtps", "ced").contains(middleware)) {
            throw Failure.usage("--middleware is dds or ced, not '" + middleware + "'");
        }
        return !middleware.equals("ced");
    }

    private String range() {
        if (!given.hasMatchedOption("--ros-range")) {
            return "";
        }
        String range = text("--ros-range", "").toLowerCase(Locale.ROOT);
        if (!RANGES.contains(range)) {
            throw Failure.usage("--ros-range is one of " + String.join(", ", RANGES) + ", not '" + range + "'");
        }
        return ", range: " + range;
    }

    private static void requireFile(Path file) {
        if (!Files.exists(file) || Files.isDirectory(file)) {
            throw new Failure("cannot read " + file + (Files.exists(file) ? ": it is a folder" : ": no such file"));
        }
    }

    private String text(String option, String otherwise) {
        return given.matchedOptionValue(option, otherwise);
    }

    /** A repeatable option's values as a YAML list. */
    private String list(String option) {
        return Stream.of(given.matchedOptionValue(option, new String[0]))
                .map(GatewayCommand::quote)
                .toList()
                .toString();
    }

    private int number(String option, String otherwise, int least, int most) {
        String text = text(option, otherwise);
        int value = text.matches("\\d{1,9}") ? Integer.parseInt(text) : -1;
        if (value < least || value > most) {
            throw Failure.usage(option + " needs a number from " + least + " to " + most + ", not '" + text + "'");
        }
        return value;
    }

    private static String escape(String target) {
        return target.replace("%", "%25").replace("?", "%3F");
    }

    private static String quote(String text) {
        return "'" + text.replace("'", "''") + "'";
    }
}
