package org.skybridge.launcher.shell;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.skybridge.internal.text.Words;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.ShellSocket;
import org.skybridge.launcher.process.StateFolder;

/** {@code skybridge shell}: finds the gateway, then runs one command, a script on standard input, or a prompt. */
public final class ShellCommand {
    private static final String HELP = """
            Usage: skybridge shell [COMMAND [ARGUMENT...]]

            Runs one Gogo command on a running gateway, such as sky:links, sky:doctor or help. Its arguments stay
            text. A single quoted argument is a whole line, and may hold a pipe. With no command, it opens the
            prompt, or runs the lines of standard input until one fails.

            With several gateways running, SKYBRIDGE_STATE chooses one.
            """;

    private ShellCommand() {}

    public static int run(List<String> args) throws IOException {
        if (args.equals(List.of("--help")) || args.equals(List.of("-h"))) {
            System.out.print(HELP);
            return 0;
        }
        Optional<Path> chosen = StateFolder.chosen();
        Path state = chosen.isPresent() ? chosen.get() : theRunningGateway();
        if (args.isEmpty()) {
            return onTerminal() ? Prompt.runForClient(state) : script(state);
        }
        // The start script measures the terminal, which would take this process much longer.
        ShellRequest.Client caller = new ShellRequest.Client(
                "", Integer.getInteger("skybridge.columns", 0), Integer.getInteger("skybridge.rows", 0));
        char kind = args.size() == 1 ? ShellRequest.LINE : ShellRequest.WORDS;
        return new ShellRequest(state).send(kind, caller, args, System.out, System.err);
    }

    /** Whether this process has a terminal and is in its foreground. The start script finds that out. */
    public static boolean onTerminal() {
        return Boolean.getBoolean("skybridge.terminal");
    }

    private static int script(Path state) throws IOException {
        ShellRequest.Client caller = new ShellRequest.Client(Prompt.newName(), 0, 0);
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        new ShellRequest(state).close();
        int status = 0;
        for (String line; status == 0 && (line = lines.readLine()) != null; ) {
            List<String> words = List.of(line.replaceFirst("^\uFEFF", ""));
            status = new ShellRequest(state).send(ShellRequest.LINE, caller, words, System.out, System.err);
        }
        return status;
    }

    private static Path theRunningGateway() throws IOException {
        Path home = StateFolder.home();
        List<Path> running = new ArrayList<>();
        if (Files.isDirectory(home)) {
            try (Stream<Path> folders = Files.list(home)) {
                running.addAll(folders.filter(ShellCommand::listens).sorted().toList());
            }
        }
        Path service = StateFolder.OF_SERVICE;
        if (listens(service)) {
            running.add(service);
        }
        if (running.isEmpty() && Files.isDirectory(service) && !Files.isExecutable(service)) {
            throw new Failure("no gateway is running under " + home + "; to reach the service's, use sudo");
        }
        if (running.isEmpty()) {
            throw new Failure("no gateway is running under " + home
                    + "; if it was started with SKYBRIDGE_STATE, set that here too");
        }
        if (running.size() > 1) {
            for (Path state : running) {
                System.err.println(
                        Words.printable("SKYBRIDGE_STATE=" + state + "  (process " + StateFolder.holder(state) + ")"));
            }
            throw new Failure(running.size() + " gateways are running; choose one by setting the variable as above");
        }
        return running.get(0);
    }

    private static boolean listens(Path state) {
        try {
            ShellSocket.connect(state).close();
            return true;
        } catch (IOException e) {
            return false;
        }
    }
}
