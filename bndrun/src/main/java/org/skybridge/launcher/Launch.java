package org.skybridge.launcher;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.skybridge.internal.support.Threads;
import org.skybridge.launcher.framework.Container;
import org.skybridge.launcher.framework.Deployer;
import org.skybridge.launcher.framework.Distribution;
import org.skybridge.launcher.framework.Stage;
import org.skybridge.launcher.options.GatewaySettings;
import org.skybridge.launcher.process.Failure;
import org.skybridge.launcher.process.LogWriter;
import org.skybridge.launcher.process.ShellSocket;
import org.skybridge.launcher.process.StateFolder;
import org.skybridge.launcher.shell.Prompt;
import org.skybridge.launcher.shell.ShellCommand;

/** One process with a framework in it, from the first bundle to the clean stop. */
final class Launch {
    /** How long after the launch a missing class archive is made, so that the devices connect undisturbed. */
    private static final Duration SETTLING = Duration.ofSeconds(30);

    private final LogWriter logs;
    private final StateFolder state;
    private final Container container;
    private final Distribution distribution;
    private final Deployer deployer;
    private volatile @Nullable Prompt prompt;
    private volatile boolean serving;

    private Launch(LogWriter logs, StateFolder state, Path deploy, Map<String, String> properties) {
        this.logs = logs;
        this.state = state;
        this.container = new Container(state, properties);
        this.distribution = new Distribution(container);
        this.deployer = new Deployer(container, distribution, state.cache(), deploy);
        Runtime.getRuntime().addShutdownHook(new Thread(this::stop, "skybridge-stop"));
    }

    /** Serves until a signal or {@code stop 0} ends it. */
    static int serve(GatewaySettings gateway) throws IOException, InterruptedException {
        LogWriter logs = LogWriter.install(gateway.level());
        Path folder = StateFolder.locate(gateway.name());
        StateFolder state = StateFolder.claim(folder)
                .orElseThrow(() -> new Failure("another gateway (process " + StateFolder.holder(folder)
                        + ") is running with the state folder " + folder + "; stop it, or set SKYBRIDGE_STATE"));
        // The folder names the gateway from one start to the next, even where a temporary one stands in for it.
        Map<String, String> properties = new HashMap<>(gateway.properties());
        properties.put("skybridge.name", folder.toString());
        Launch launch = new Launch(logs, state, state.deploy(), properties);
        launch.start();
        if (gateway.properties().containsKey(GatewaySettings.METRICS) && launch.call("metrics", List.of()) != 0) {
            return Failure.FAILED;
        }
        List<String> imported = gateway.imported();
        int status = imported.isEmpty() ? 0 : launch.call(imported.get(0), imported.subList(1, imported.size()));
        status = status != 0 ? status : launch.call("run", List.of());
        if (status != 0) {
            return status;
        }
        Logger log = Logger.getLogger(Launch.class.getName());
        gateway.notices().forEach(log::info);
        launch.openToChanges();
        launch.serving = true;
        log.info("running; the state folder is " + state.path());
        if (System.getenv("NOTIFY_SOCKET") != null) {
            launch.call("ready", List.of());
        }
        if (ShellCommand.onTerminal()) {
            launch.openPrompt();
        }
        String prepare = System.getProperty("skybridge.prepare");
        if (prepare != null && !launch.container.awaitStop(SETTLING)) {
            new ProcessBuilder("nice", "-n", "39", prepare)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
        }
        launch.container.awaitStop(Duration.ZERO);
        return 0;
    }

    /** Runs a program to its end, leaving alone any gateway that is running. */
    static int program(String name, List<String> args) throws IOException, InterruptedException {
        boolean demo = name.equals("demo");
        LogWriter logs = LogWriter.install(Level.WARNING);
        StateFolder state = demo ? stateOfDemo() : StateFolder.temporary();
        // A file may use a transport that is deployed for it, so it is checked with the same jars.
        Path deploy = name.equals("check") && !args.isEmpty()
                ? StateFolder.deployOf(StateFolder.locate(GatewaySettings.nameOfFile(Path.of(args.get(0)))))
                : state.deploy();
        Launch launch = new Launch(logs, state, deploy, Map.of());
        launch.start();
        if (!launch.distribution.startFor(name) || demo) {
            launch.distribution.startFor(Distribution.ALL);
        }
        if (demo) {
            launch.openToChanges();
        }
        return launch.call(name, args);
    }

    /** The first demo takes a lasting folder, so that {@code skybridge shell} finds it. */
    private static StateFolder stateOfDemo() {
        Path lasting = StateFolder.locate("demo");
        StateFolder state = StateFolder.claim(lasting).orElseGet(StateFolder::temporary);
        if (!state.path().equals(lasting)) {
            System.err.println("To reach this demo's shell, set SKYBRIDGE_STATE=" + state.path());
        }
        return state;
    }

    private void start() throws IOException, InterruptedException {
        distribution.startCore();
        deployer.scan();
        container.startStage(Stage.LINKS);
        container.startStage(Stage.PROGRAMS);
    }

    private int call(String program, List<String> args) throws InterruptedException {
        distribution.startFor(program);
        return container.call(program, args);
    }

    private void openToChanges() throws InterruptedException {
        deployer.watch();
        ServerSocketChannel socket = ShellSocket.listen(state.path());

        // Installing writes files. Doing it now lets the other bundles start even when the disk has filled up.
        distribution.installFor(Distribution.ALL);
        container.startStage(Stage.SHELL);
        Threads.daemon("skybridge-shell-start", () -> {
                    ShellSocket.awaitClient(socket);
                    distribution.startFor(Distribution.ALL);
                    // Only now, so that the first client finds every command.
                    container.offerShellSocket(socket);
                })
                .start();
    }

    private void openPrompt() throws IOException {
        Prompt opened = new Prompt(state.path());
        prompt = opened;
        Thread thread = new Thread(() -> opened.runForGateway(logs), "skybridge-prompt");
        thread.setDaemon(true);
        thread.start();
    }

    private void stop() {
        Prompt open = prompt;
        if (open != null) {
            logs.divert(null);
            open.close();
        }
        container.stop();
        state.release();
        if (serving) {
            Logger.getLogger(Launch.class.getName()).info("stopped");
        }
        logs.drain();
    }
}
