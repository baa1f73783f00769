package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import com.sun.jna.NativeLibrary;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import org.junit.Test;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.skybridge.api.loop.Loop;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Loopback;

/** The test stands in for systemd, at a notification socket of its own. */
public class SystemdIT extends WithRealDevice {
    private static final String READY = "READY=1";
    private static final String ALIVE = "WATCHDOG=1";
    private static final int AF_UNIX = 1;
    private static final int SOCK_DGRAM_NONBLOCK = 0x802;

    private int socket;

    /** Runs in the gateway, and blocks its loop until standard input ends. */
    public static final class LoopBlocker implements BundleActivator {
        @Override
        public void start(BundleContext context) {
            context.getService(context.getServiceReference(Loop.class)).post("stuck", () -> {
                System.err.println("blocking the loop");
                new Scanner(System.in, StandardCharsets.UTF_8).forEachRemaining(System.err::println);
            });
        }

        @Override
        public void stop(BundleContext context) {}
    }

    @Test
    public void theWatchdogIsFedOnlyWhileTheLoopTurns() throws Exception {
        Gateway gateway = start(listen(folder().resolve("notify").toString()), Map.of("WATCHDOG_USEC", "1000000"));
        assertEquals("the first feed arms the watchdog", READY, await(READY).get(0));
        await(ALIVE);
        for (String bundle : List.of("scheduler", "systemd")) {
            gateway.shell("update", "org.skybridge." + bundle);
            drain();
            await(ALIVE);
            await(ALIVE);
        }

        gateway.deploy(Jars.ofActivator(LoopBlocker.class, "org.skybridge.api.loop", folder().resolve("blocker.jar")));
        gateway.launched().awaitOutput("blocking the loop");
        drain();
        gateway.launched().awaitOutput("'stuck' has blocked the loop");
        assertEquals(List.of(), drain());
        gateway.launched().process().getOutputStream().close();
        await(ALIVE);
    }

    @Test
    public void anAbstractSocketHearsOfReadinessAndNoWatchdogOfAnotherProcessIsFed() throws IOException {
        Gateway gateway = start(listen("@" + folder()), Map.of("WATCHDOG_USEC", "1000", "WATCHDOG_PID", "1"));
        assertEquals(List.of(READY), await(READY));
        assertTrue(gateway.shell("sky:links").contains(" up"));
        assertEquals(List.of(), drain());
    }

    @Test
    public void aGatewayThatFailsToStartIsNeverReady() throws IOException {
        Files.writeString(folder().resolve("bad.yaml"), "lnks: {}\n");
        Map<String, String> environment = Map.of("NOTIFY_SOCKET", listen("@" + folder()));
        assertEquals(
                1,
                Launched.skybridge(folder(), environment, "run", "bad.yaml")
                        .await()
                        .status());
        assertEquals(List.of(), drain());
    }

    private Gateway start(String name, Map<String, String> watchdog) throws IOException {
        Files.writeString(folder().resolve("gateway.yaml"), LauncherIT.listener(Loopback.freeUdpPort()));
        Map<String, String> environment = new HashMap<>(watchdog);
        environment.put("NOTIFY_SOCKET", name);
        return rig.own(Gateway.start(folder(), environment, "run", "gateway.yaml"));
    }

    private String listen(String name) {
        byte[] path = name.replaceFirst("^@", "\0").getBytes(StandardCharsets.UTF_8);
        ByteBuffer address = ByteBuffer.allocate(2 + path.length).order(ByteOrder.nativeOrder());
        address.putShort((short) AF_UNIX).put(path);
        socket = libc("socket", AF_UNIX, SOCK_DGRAM_NONBLOCK, 0);
        rig.own(() -> libc("close", socket));
        assertEquals(0, libc("bind", socket, address.array(), address.capacity()));
        return name;
    }

    /** Returns all that was heard on the way. */
    private List<String> await(String state) {
        List<String> heard = new ArrayList<>();
        Await.until(state, () -> heard.addAll(drain()) && heard.contains(state));
        return heard;
    }

    private List<String> drain() {
        List<String> states = new ArrayList<>();
        byte[] text = new byte[100];
        for (int size; (size = libc("recv", socket, text, new NativeLong(text.length), 0)) >= 0; ) {
            states.add(new String(text, 0, size, StandardCharsets.UTF_8));
        }
        return states;
    }

    private static int libc(String function, Object... arguments) {
        return NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
                .getFunction(function)
                .invokeInt(arguments);
    }
}
