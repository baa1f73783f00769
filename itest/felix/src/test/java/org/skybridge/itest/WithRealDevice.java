package org.skybridge.itest;

import java.io.IOException;
import java.io.Writer;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.After;
import org.junit.Assume;
import org.junit.Before;
import org.junit.Rule;
import org.junit.rules.TemporaryFolder;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.DdsDomain;
import org.skybridge.testkit.Pty;

/** Tests of the distribution as a process. They are short unless {@code -Dskybridge.long} is given. */
public abstract class WithRealDevice {
    public static final boolean LONG = Boolean.getBoolean("skybridge.long");

    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    final Rig rig = new Rig();
    int domain;

    @Before
    public void claimDomain() {
        domain = rig.own(DdsDomain.free()).id;
    }

    @After
    public void closeAll() throws Exception {
        rig.close();
    }

    static void assumeOnlyLoopback() throws SocketException {
        Assume.assumeTrue(
                "this peer sends multicast, so it needs a network namespace with only loopback",
                NetworkInterface.networkInterfaces()
                        .flatMap(NetworkInterface::inetAddresses)
                        .allMatch(InetAddress::isLoopbackAddress));
    }

    Path folder() {
        return scratch.getRoot().toPath();
    }

    /** The options are split at spaces. */
    Launched launch(Path program, Map<String, String> environment, String options) {
        List<String> command = new ArrayList<>(List.of(program.toString()));
        Pattern.compile(" ")
                .splitAsStream(options)
                .filter(word -> !word.isEmpty())
                .forEach(command::add);
        return rig.own(new Launched(folder(), environment, command));
    }

    Launched.Result shell(String line) {
        return Launched.shell(folder(), line).await();
    }

    /** Runs a line of the system's shell, requires that it succeeds, and returns its output. */
    String must(String line) {
        return Launched.must(folder(), line);
    }

    /** Forwards the stream of a device that opens the terminal's path. */
    Forwarder forward(Pty line) throws IOException {
        return rig.own(new Forwarder(rig.threads, line.input(), line.output()));
    }

    /** One {@code skybridge shell} for many commands. It ends at the first that fails. */
    Changes.Shell shellOf(Gateway gateway) {
        Launched shell = rig.own(gateway.startShell());
        Writer in = shell.process().outputWriter(StandardCharsets.UTF_8);
        AtomicInteger count = new AtomicInteger();
        return line -> {
            String mark = "done-" + count.incrementAndGet() + "-";
            in.append(line + "\necho " + mark + "\n").flush();
            shell.awaitOutput(mark);
        };
    }

    /** A DDS peer's own match comes first. A sample that leaves before the gateway knows the reader is not owed to it. */
    static void awaitReadersKnownTo(Gateway gateway, int count) {
        Pattern readers = Pattern.compile("\"link\":\"ros\".*?\"readers\":(\\d+)");
        Await.until(
                "the gateway to discover " + count + " readers",
                () -> readers.matcher(gateway.shell("sky:sessions", "--json"))
                                .results()
                                .mapToInt(peer -> Integer.parseInt(peer.group(1)))
                                .sum()
                        == count);
    }

    static String drops(Gateway gateway) {
        return Pattern.compile("\"name\":\"\\w+\"|\"drops\":\\{[^}]*}")
                .matcher(gateway.shell("sky:links", "--json"))
                .results()
                .map(MatchResult::group)
                .collect(Collectors.joining(" "));
    }

    static ExpiredSamples expiredAt(Gateway gateway) {
        return new ExpiredSamples(() -> drops(gateway));
    }

    /** Prints the longest gap that each kind of change has come with. */
    static void printGaps(String what, Map<String, Double> longestMs) {
        longestMs.forEach(
                (kind, ms) -> System.out.printf(Locale.ROOT, "%s: longest gap %.1f ms at %s%n", what, ms, kind));
    }
}
