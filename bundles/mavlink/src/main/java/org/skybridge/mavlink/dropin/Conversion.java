package org.skybridge.mavlink.dropin;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.skybridge.api.RefusedException;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.registry.TopicId;
import org.skybridge.internal.mavlink.Frames;
import org.skybridge.internal.support.Quantities;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;

/** The gateway file that does what mavlink-routerd would with a command line and its files. Refused with the place of an error. */
public final class Conversion {
    private static final int DEFAULT_TCP_PORT = 5760;
    private static final int FIRST_UDP_PORT = 14550;
    private static final String COMMAND_LINE = "command line";
    /** A system property, since the finding must outlive an update of this bundle. */
    private static final String PORT_TAKEN = "skybridge.mavlink.default-port-taken";

    private static final Pattern WITH_NUMBER = Pattern.compile("(.*[^:]):(\\d+(?:,\\d+)*)");
    private static final Map<String, String> FILTERS =
            new TreeMap<>(Map.of("MsgId", "messages", "SrcSys", "systems", "SrcComp", "components"));
    private static final Map<String, Level> LEVELS = Map.of(
            "error",
            Level.SEVERE,
            "warning",
            Level.WARNING,
            "info",
            Level.INFO,
            "debug",
            Level.FINE,
            "trace",
            Level.FINEST);

    private final Consumer<String> warnings;
    private final StringBuilder yaml = new StringBuilder();
    private final Set<String> names = new HashSet<>(Set.of(TopicId.LOCAL));
    /** Each address, with the place of the endpoint that has it. */
    private final Map<String, String> addresses = new HashMap<>();
    /** What every link gets. */
    private final String commonOptions;

    private final Level logLevel;

    public Conversion(
            RouterArguments arguments, Map<String, String> environment, FileSnapshot files, Consumer<String> warnings) {
        this.warnings = warnings;
        ConfFiles conf = new ConfFiles(files);
        String file = arguments.confFile != null ? arguments.confFile : environment.get("MAVLINK_ROUTERD_CONF_FILE");
        String folder = arguments.confDir != null ? arguments.confDir : environment.get("MAVLINK_ROUTERD_CONF_DIR");
        // Scripts pass /dev/null to do without a file.
        if (!"/dev/null".equals(file)) {
            conf.readFile(path(file == null ? "/etc/mavlink-router/main.conf" : file), file != null);
        }
        if (!"/dev/null".equals(folder)) {
            conf.readFolder(path(folder == null ? "/etc/mavlink-router/config.d" : folder));
        }
        conf.filesRead().forEach(read -> yaml.append("# From " + Words.printable(read.toString()) + "\n"));

        ConfSection general = conf.section("General", "", COMMAND_LINE)
                .put("TcpServerPort", arguments.tcpPort, COMMAND_LINE)
                .put("Log", arguments.log, COMMAND_LINE)
                .put("LogTelemetry", arguments.telemetryLog ? "true" : null, COMMAND_LINE)
                .put("SnifferSysid", arguments.sniffer, COMMAND_LINE)
                .put("DebugLogLevel", arguments.verbose ? "debug" : arguments.level, COMMAND_LINE);
        logLevel = general.choice("DebugLogLevel", LEVELS).orElse(Level.INFO);
        commonOptions = option(
                        "dedup",
                        general.number("DeduplicationPeriod", 0, 86_400_000)
                                .filter(ms -> ms > 0)
                                .map(ms -> ms + "ms"))
                + option("sniffer", general.number("SnifferSysid", 0, 255).filter(id -> id > 0));
        if (general.flag("ReportStats") || arguments.reportStats) {
            warnings.accept("statistics are not printed; 'skybridge shell sky:top' and sky:sessions show them");
        }
        if (arguments.syslog) {
            warnings.accept("-y has no effect; the log goes to standard error, which systemd keeps in its journal");
        }

        List<ConfSection> sections = new ArrayList<>(conf.sections());
        sections.remove(general);
        arguments.masters.forEach(word -> sections.add(master(word)));
        arguments.udpEndpoints.forEach(
                word -> sections.add(endpoint("UdpEndpoint", "udp", word).put("Mode", "normal", COMMAND_LINE)));
        arguments.tcpEndpoints.forEach(word -> sections.add(endpoint("TcpEndpoint", "tcp", word)));
        yaml.append("links:\n");
        sections.forEach(this::addEndpoint);
        addServer(general);
        if (addresses.isEmpty()) {
            throw new RefusedException("there is no endpoint; name one on the command line or in main.conf");
        }
        addLog(general);
        general.warnOfUnknownKeys(warnings);
    }

    public String gatewayFile() {
        return yaml.toString();
    }

    public Level logLevel() {
        return logLevel;
    }

    /** mavlink-routerd runs on without its TCP server if another program has the port. Call it before any link opens. */
    public static void noteWhetherDefaultPortIsTaken() {
        try {
            new ServerSocket(DEFAULT_TCP_PORT, 1, InetAddress.getLoopbackAddress()).close();
        } catch (IOException taken) {
            System.setProperty(PORT_TAKEN, "true");
        }
    }

    private static Path path(String text) {
        return ConfigSource.resolve(Path.of("").toAbsolutePath(), text);
    }

    private static ConfSection master(String word) {
        Matcher parts = WITH_NUMBER.matcher(word);
        String head = parts.matches() ? parts.group(1) : word;
        if (!head.contains("/") && !Files.exists(path(head))) {
            return endpoint("UdpEndpoint", "udp-server", word).put("Mode", "server", COMMAND_LINE);
        }
        String place = COMMAND_LINE + ", '" + word + "'";
        return new ConfSection("UartEndpoint", "uart", place)
                .put("Device", head, place)
                .put("Baud", parts.matches() ? parts.group(2) : null, place);
    }

    private static ConfSection endpoint(String kind, String name, String word) {
        Matcher parts = WITH_NUMBER.matcher(word);
        String place = COMMAND_LINE + ", '" + word + "'";
        return new ConfSection(kind, name, place)
                .put("Address", parts.matches() ? parts.group(1) : word, place)
                .put("Port", parts.matches() ? parts.group(2) : null, place);
    }

    private void addEndpoint(ConfSection section) {
        String at = switch (section.name.isEmpty() ? "" : section.kind) {
            case "uartendpoint" -> serial(section);
            case "udpendpoint" -> udp(section);
            case "tcpendpoint" -> tcp(section);
            default -> "";
        };
        if (at.isEmpty()) {
            warnings.accept(
                    section.place
                            + ": ignored: a section is [General], [UartEndpoint NAME], [UdpEndpoint NAME] or [TcpEndpoint NAME]");
            return;
        }
        addLink(
                section.name,
                at,
                option("group", section.get("Group", Conversion::quote)) + filters(section),
                section.place);
        section.warnOfUnknownKeys(warnings);
    }

    private static String serial(ConfSection section) {
        List<Long> rates = section.numbers("Baud", 50, 100_000_000);
        Map<String, String> parameters = new HashMap<>(Map.of(
                "baud",
                rates.isEmpty() ? "115200" : rates.stream().map(String::valueOf).collect(Collectors.joining(","))));
        if (section.flag("FlowControl")) {
            parameters.put("flow", "rtscts");
        }
        return new LinkUri("serial", section.require("Device", Conversion::path).toString(), parameters).toString();
    }

    private String udp(ConfSection section) {
        boolean listens = section.choice("Mode", Map.of("normal", false, "server", true, "eavesdropping", true))
                .orElseThrow(() -> new RefusedException(section.place + ": Mode is missing; it is Normal or Server"));
        if (listens) {
            return "udp-listen://" + section.require("Address", Conversion::host) + ":" + port(section);
        }
        String start = "udp://" + section.require("Address", Conversion::farHost) + ":";
        return start
                + section.number("Port", 1, 65_535)
                        .orElseGet(() -> LongStream.iterate(FIRST_UDP_PORT, port -> port + 1)
                                .filter(port -> !addresses.containsKey(start + port))
                                .findFirst()
                                .orElseThrow());
    }

    private String tcp(ConfSection section) {
        if (section.number("RetryTimeout", 0, Integer.MAX_VALUE).orElse(1L) == 0) {
            warnings.accept(section.place + ": RetryTimeout = 0 has no effect; a link always connects again");
        }
        return "tcp://" + section.require("Address", Conversion::farHost) + ":" + port(section);
    }

    private static long port(ConfSection section) {
        return section.require("Port", text -> Quantities.wholeNumber("Port", text, 1, 65_535));
    }

    private static String host(String text) {
        String bare = text.replaceFirst("^\\[(.*)]$", "$1");
        if (bare.matches("[\\w.-]+")) {
            return bare;
        }
        if (!bare.matches("[\\da-fA-F]*:[\\da-fA-F]*:[\\da-fA-F:.]*(%[\\w.-]+)?")) {
            throw new RefusedException("'" + text + "' is not an IP address or a host name");
        }
        return "[" + bare.replace("%", "%25") + "]";
    }

    /** Linux takes the wildcard address for this host. */
    private static String farHost(String text) {
        String host = host(text);
        return host.equals("0.0.0.0") ? "127.0.0.1" : host.equals("[::]") ? "[::1]" : host;
    }

    private static String filters(ConfSection section) {
        StringBuilder options = new StringBuilder();
        for (String direction : List.of("In", "Out")) {
            for (String verb : List.of("Allow", "Block")) {
                FILTERS.forEach((theirs, ours) -> {
                    String key = verb + theirs + direction;
                    List<Long> list = new ArrayList<>(
                            key.equals("AllowMsgIdOut") && section.kind.equals("udpendpoint")
                                    ? section.numbers("Filter", 0, Frames.MAX_ID)
                                    : List.of());
                    list.addAll(section.numbers(key, 0, theirs.equals("MsgId") ? Frames.MAX_ID : 255));
                    options.append(option(
                            (verb + "_" + ours + "_" + direction).toLowerCase(Locale.ROOT),
                            Optional.of(list).filter(items -> !items.isEmpty())));
                });
            }
        }
        return options.toString();
    }

    private void addServer(ConfSection general) {
        Optional<Long> port = general.number("TcpServerPort", 0, 65_535);
        if (port.isPresent()) {
            // As mavlink-routerd does, it listens on IPv6 too.
            String every = Files.exists(Path.of("/proc/net/if_inet6")) ? "[::]" : "0.0.0.0";
            port.filter(number -> number != 0)
                    .ifPresent(
                            number -> addLink("tcp-server", "tcp-listen://" + every + ":" + number, "", general.place));
        } else if (Boolean.getBoolean(PORT_TAKEN)
                || addresses.containsKey("tcp://127.0.0.1:" + DEFAULT_TCP_PORT)
                || addresses.containsKey("tcp://localhost:" + DEFAULT_TCP_PORT)) {
            warnings.accept("there is no TCP server, since port " + DEFAULT_TCP_PORT
                    + " is another program's; choose one with TcpServerPort or -t");
        } else {
            yaml.append("  # Only this host can reach it. With TcpServerPort or -t, every host can.\n");
            addLink("tcp-server", "tcp-listen://127.0.0.1:" + DEFAULT_TCP_PORT, "", general.place);
        }
    }

    private void addLink(String wanted, String at, String options, String place) {
        String other = addresses.putIfAbsent(at.replaceFirst("\\?.*", ""), place);
        if (other != null) {
            warnings.accept(place + ": ignored: " + at + " is already the endpoint of " + other);
            return;
        }
        String base = wanted.replaceAll("[^A-Za-z0-9_-]", "_").replaceFirst("^(?![A-Za-z])", "link");
        base = base.substring(0, Math.min(base.length(), 28));
        String name = base;
        for (int number = 2; !names.add(name.toLowerCase(Locale.ROOT)); number++) {
            name = base + number;
        }
        yaml.append("  " + (name.matches("(?i)null") ? quote(name) : name) + ": { protocol: mavlink, at: " + quote(at)
                + options + commonOptions + " }\n");
    }

    private void addLog(ConfSection general) {
        Optional<Path> folder = general.get("Log", Conversion::path);
        boolean telemetry = general.flag("LogTelemetry");
        String options = ", telemetry: " + telemetry
                + option("mode", general.choice("LogMode", Map.of("always", "always", "while-armed", "while_armed")))
                + option(
                        "flight",
                        general.choice(
                                "MavlinkDialect",
                                Map.of("auto", "auto", "common", "px4", "ardupilotmega", "ardupilot")))
                + option("system", general.number("LogSystemId", 1, 255))
                + option(
                        "min_free",
                        general.get("MinFreeSpace", Conversion::bytes)
                                .filter(bytes -> bytes > 0)
                                .map(bytes -> bytes + "B"))
                + option(
                        "max_files",
                        general.number("MaxLogFiles", 0, Integer.MAX_VALUE).filter(files -> files > 0));
        if (folder.isPresent()) {
            yaml.append("mavlink_log: { folder: " + quote(folder.get().toString()) + options + " }\n");
        } else if (telemetry) {
            warnings.accept("no telemetry log is kept, since neither Log nor -l names a folder");
        }
    }

    private static long bytes(String text) {
        if (!text.matches("\\d{1,15}")) {
            throw new RefusedException("MinFreeSpace is a number of bytes, not '" + text + "'");
        }
        return Long.parseLong(text);
    }

    private static String option(String key, Optional<?> value) {
        return value.map(each -> ", " + key + ": " + each).orElse("");
    }

    private static String quote(String text) {
        if (!Words.printable(text).equals(text)) {
            throw new RefusedException("'" + Words.printable(text) + "' has a control character");
        }
        return "'" + text.replace("'", "''") + "'";
    }
}
