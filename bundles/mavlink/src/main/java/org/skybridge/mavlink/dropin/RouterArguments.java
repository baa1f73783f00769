package org.skybridge.mavlink.dropin;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** mavlink-routerd's command line. */
@Command(
        name = "skybridge mavlink-router",
        sortOptions = false,
        abbreviateSynopsis = true,
        description = "Routes MAVLink as mavlink-routerd does, and follows changes of its files.",
        footer = "%nIt also takes --metrics, --web and --record, as 'skybridge run' does.")
public final class RouterArguments {
    @Parameters(paramLabel = "DEVICE[:BAUD] | IP:PORT", description = "A serial port, or a UDP address to listen on.")
    List<String> masters = new ArrayList<>();

    @Option(
            names = {"-e", "--endpoint", "--endpoints"},
            paramLabel = "HOST[:PORT]",
            description = "Send to a UDP address. Ports count from 14550.")
    List<String> udpEndpoints = new ArrayList<>();

    @Option(
            names = {"-p", "--tcp-endpoint"},
            paramLabel = "HOST:PORT",
            description = "Connect to a TCP server.")
    List<String> tcpEndpoints = new ArrayList<>();

    @Option(
            names = {"-t", "--tcp-port"},
            paramLabel = "PORT",
            description = "Listen for TCP on every address; 0 for none. Default: 5760, on loopback only.")
    @Nullable
    String tcpPort;

    @Option(
            names = {"-c", "--conf-file"},
            paramLabel = "FILE",
            description = "Default: /etc/mavlink-router/main.conf.")
    @Nullable
    String confFile;

    @Option(
            names = {"-d", "--conf-dir"},
            paramLabel = "DIR",
            description = "Files that override it. Default: /etc/mavlink-router/config.d.")
    @Nullable
    String confDir;

    @Option(
            names = {"-l", "--log"},
            paramLabel = "DIR",
            description = "Keep flight logs here.")
    @Nullable
    String log;

    @Option(
            names = {"-T", "--telemetry-log"},
            description = "Keep a .tlog there too.")
    boolean telemetryLog;

    @Option(
            names = {"-s", "--sniffer-sysid"},
            paramLabel = "ID",
            description = "This system gets every frame.")
    @Nullable
    String sniffer;

    @Option(
            names = {"-g", "--debug-log-level"},
            paramLabel = "LEVEL",
            description = "error, warning, info, debug or trace.")
    @Nullable
    String level;

    @Option(
            names = {"-v", "--verbose"},
            description = "The same as -g debug.")
    boolean verbose;

    @Option(
            names = {"-r", "--report_msg_statistics"},
            description = "No effect; see 'skybridge shell sky:top'.")
    boolean reportStats;

    @Option(
            names = {"-y", "--syslog"},
            description = "No effect; the log goes to standard error.")
    boolean syslog;

    @Option(
            names = {"-h", "--help"},
            description = "Print this help.")
    public boolean help;

    private RouterArguments() {}

    /** Refused if a word does not fit. */
    public static RouterArguments parse(List<String> words) {
        RouterArguments arguments = new RouterArguments();
        try {
            new CommandLine(arguments)
                    .setExpandAtFiles(false)
                    .setAbbreviatedOptionsAllowed(true)
                    .setOverwrittenOptionsAllowed(true)
                    .setInterpolateVariables(false)
                    .parseArgs(words.toArray(String[]::new));
        } catch (CommandLine.ParameterException e) {
            throw new RefusedException(String.valueOf(e.getMessage()), e);
        }
        if (arguments.telemetryLog) {
            // mavlink-routerd's -T takes a word by mistake, so scripts give it one.
            arguments.masters.removeIf(word -> word.matches("(?i)true|on|yes|1|"));
        }
        return arguments;
    }

    public static String usage() {
        return new CommandLine(new RouterArguments()).getUsageMessage(CommandLine.Help.Ansi.OFF);
    }
}
