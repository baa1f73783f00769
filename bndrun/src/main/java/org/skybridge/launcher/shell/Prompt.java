package org.skybridge.launcher.shell;

import java.io.ByteArrayOutputStream;
import java.io.IOError;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.jline.reader.Candidate;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.text.Words;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.LogWriter;

/**
 * The Gogo prompt, with line editing and completion. It is a client of the shell's socket even in the gateway's own
 * process, so it outlives an update of the shell bundle. Only this class loads JLine.
 */
public final class Prompt {
    /** A second Ctrl-C this soon was meant for the command, and must not stop a gateway. */
    private static final long STRAY_INTERRUPT_NS = 1_000_000_000;

    private enum Ending {
        INTERRUPTED,
        LEFT
    }

    private final Path state;
    private final String name = newName();
    private final Terminal terminal;
    private final LineReader reader;
    private boolean ranCommand;
    private volatile @Nullable ShellRequest running;
    private volatile long interruptedNs = System.nanoTime() - STRAY_INTERRUPT_NS;

    public Prompt(Path state) throws IOException {
        this.state = state;
        terminal = TerminalBuilder.builder()
                .system(true)
                .dumb(true)
                .encoding(StandardCharsets.UTF_8)
                .build();
        reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .completer((unused, line, candidates) -> complete(line, candidates))
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, false)
                .build();
        terminal.handle(Terminal.Signal.INT, signal -> interruptCommand());
    }

    static String newName() {
        return ProcessHandle.current().pid() + "-" + System.nanoTime();
    }

    static int runForClient(Path state) throws IOException {
        new ShellRequest(state).close();
        Prompt prompt = new Prompt(state);
        System.out.println(
                "Gateway " + Words.printable(state.toString()) + ". 'sky:help' lists commands; Ctrl-D leaves.");
        while (prompt.readCommands() == Ending.INTERRUPTED) {
            System.out.println("Ctrl-D leaves the shell. The gateway goes on.");
        }
        prompt.close();
        return 0;
    }

    /** Runs the prompt in a gateway's own terminal. Ctrl-D closes only the prompt, since a lost terminal looks the same. */
    public void runForGateway(LogWriter logs) {
        terminal.handle(Terminal.Signal.TSTP, Terminal.SignalHandler.SIG_IGN);
        logs.drain();
        System.out.println(
                "'sky:help' lists commands. Ctrl-C ends a command; at an empty prompt it stops the gateway.");
        logs.divert(this::printAbove);
        Ending ending = readCommands();
        // The command that this Ctrl-C was meant for may have ended by itself.
        while (ending == Ending.INTERRUPTED && ranCommand) {
            ranCommand = false;
            System.out.println("No command is running. Ctrl-C again stops the gateway.");
            ending = readCommands();
        }
        logs.divert(null);
        if (ending == Ending.INTERRUPTED) {
            Runtime.getRuntime().exit(0);
        }
        close();
        System.out.println("The gateway goes on. Ctrl-C stops it; 'skybridge shell' opens another prompt.");
    }

    private Ending readCommands() {
        while (true) {
            try {
                String line = reader.readLine("g! ").strip();
                if (line.equals("exit") || line.equals("quit")) {
                    return Ending.LEFT;
                }
                if (!line.isEmpty()) {
                    ranCommand = true;
                    execute(line);
                }
            } catch (UserInterruptException e) {
                if (e.getPartialLine().isEmpty() && System.nanoTime() - interruptedNs > STRAY_INTERRUPT_NS) {
                    return Ending.INTERRUPTED;
                }
                interruptedNs = System.nanoTime();
            } catch (EndOfFileException | IOError | IllegalStateException terminalGone) {
                return Ending.LEFT;
            }
        }
    }

    private void execute(String line) {
        Size size = terminal.getSize();
        try (ShellRequest request = new ShellRequest(state)) {
            running = request;
            ShellRequest.Client caller = new ShellRequest.Client(name, size.getColumns(), size.getRows());
            if (request.send(ShellRequest.LINE, caller, List.of(line), System.out, System.err)
                    == ShellRequest.INTERRUPTED) {
                System.out.println();
            }
        } catch (Failure e) {
            e.report();
        } finally {
            running = null;
        }
    }

    private void interruptCommand() {
        interruptedNs = System.nanoTime();
        ShellRequest request = running;
        if (request != null) {
            request.close();
        }
    }

    private void complete(ParsedLine line, List<Candidate> candidates) {
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        PrintStream out = new PrintStream(answer, false, StandardCharsets.UTF_8);
        List<String> before = line.words().subList(0, line.wordIndex());
        try (ShellRequest request = new ShellRequest(state)) {
            request.send(ShellRequest.COMPLETE, new ShellRequest.Client("", 0, 0), before, out, out);
            answer.toString(StandardCharsets.UTF_8).lines().map(Candidate::new).forEach(candidates::add);
        } catch (Failure e) {
            printAbove(e.getMessage() + "\n");
        }
    }

    private void printAbove(String line) {
        try {
            reader.printAbove(line);
        } catch (IOError | RuntimeException terminalGone) {
            System.err.print(line);
        }
    }

    /** Gives the terminal its settings and signals back. */
    public void close() {
        try {
            terminal.close();
        } catch (IOException | IOError terminalGone) {
            // There is nothing left to restore.
        }
    }
}
