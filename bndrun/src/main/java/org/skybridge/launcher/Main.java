package org.skybridge.launcher;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.skybridge.launcher.framework.Preloader;
import org.skybridge.launcher.options.Completion;
import org.skybridge.launcher.options.GatewayCommand;
import org.skybridge.launcher.options.GatewaySettings;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.shell.ShellCommand;

/** Picks the command by its first word. Only the commands that have options of their own load the parser. */
public final class Main {
    private static final String HELP = """
            Usage: skybridge COMMAND [ARGUMENT...]

            Joins PX4, ArduPilot, micro-ROS and zenoh-pico to ROS 2 and Zenoh, and routes MAVLink.

              demo [--seconds N]        Run a simulated vehicle through the gateway
              run FILE                  Run the gateway that FILE describes
              check FILE                Check a gateway file, dds_topics.yaml or main.conf
              shell [COMMAND...]        Open the prompt of a running gateway, or run one command
              types DIR...              List message types with their sizes and hashes
              types diff A B            Show what differs between two folders, and what converts
              bag info|export FILE      Describe a recording, or write it as CSV or JSON lines
              replay FILE ...           Publish a recording again
              completion                Print the completion script for bash and zsh

            MicroXRCEAgent's command lines:
              udp4|udp6|tcp4|tcp6 -p PORT
              serial -D PATH [-b BAUD]
              multiserial -D "PATH PATH" [-b BAUD]
              pseudoterminal [-b BAUD]
              canfd -D INTERFACE

            mavlink-routerd's command line and files:
              mavlink-router [-c FILE] [-e HOST:PORT]... [DEVICE[:BAUD]]...

            'skybridge COMMAND --help' lists a command's options; --version prints the version.
            """;

    private Main() {}

    public static void main(String[] args) {
        int status;
        try {
            status = execute(List.of(args));
        } catch (Failure e) {
            status = e.report();
        } catch (IOException e) {
            status = new Failure("input or output failed", e).report();
        } catch (InterruptedException e) {
            status = Failure.FAILED;
        }
        System.exit(status);
    }

    private static int execute(List<String> args) throws IOException, InterruptedException {
        if (args.isEmpty()) {
            System.err.print(HELP);
            return Failure.BAD_USAGE;
        }
        // Launch files for micro-ROS's agent may give its whole command line as one argument.
        List<String> words = new ArrayList<>(List.of(args.get(0).strip().split("\\s+")));
        words.addAll(args.subList(1, args.size()));
        String command = words.get(0);
        List<String> rest = words.subList(1, words.size());
        if (!Set.of("shell", "bag", "completion").contains(command)) {
            Preloader.start();
        }
        switch (command) {
            case "-h", "--help", "help" -> System.out.print(HELP);
            case "-V", "--version" ->
                System.out.println("skybridge " + Main.class.getPackage().getImplementationVersion());
            case "completion" -> Completion.print(rest);
            case "shell" -> {
                return ShellCommand.run(rest);
            }
            case "bag" -> {
                boolean info = rest.indexOf("info") == 0 && !rest.contains("--help") && !rest.contains("-h");
                return info ? BagInfo.run(rest.subList(1, rest.size())) : Launch.program(command, rest);
            }
            case "check", "types", "replay", "demo" -> {
                return command.equals("types") && rest.indexOf("diff") == 0
                        ? Launch.program("translate-diff", rest.subList(1, rest.size()))
                        : Launch.program(command, rest);
            }
            case GatewayCommand.MAVLINK_ROUTER -> {
                if (rest.contains("-V") || rest.contains("--version")) {
                    return execute(List.of("--version"));
                }
                return rest.contains("-h") || rest.contains("--help")
                        ? Launch.program(command, List.of("--help"))
                        : Launch.serve(GatewayCommand.mavlinkRouter(rest));
            }
            default -> {
                Optional<GatewaySettings> gateway = GatewayCommand.parse(command, rest);
                return gateway.isPresent() ? Launch.serve(gateway.get()) : 0;
            }
        }
        return 0;
    }
}
