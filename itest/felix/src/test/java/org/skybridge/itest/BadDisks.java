package org.skybridge.itest;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Before;
import org.junit.Test;
import org.skybridge.testkit.Pty;

/** A state folder on a small disk of its own, which is full or read-only. {@link IsolatedIT} runs it. */
public class BadDisks extends BesideAVehicle {
    private Path state;
    private Path port;

    @Before
    public void mountDisk() throws IOException {
        state = Files.createDirectory(folder().resolve("state"));
        port = folder().resolve("ttyACM0");
        must("mount -t tmpfs -o size=16m,mode=700 none " + state);
        rig.own(() -> must("umount --lazy " + state));
    }

    private void serve() throws IOException {
        serve("uart: { protocol: xrce-agent, at: 'serial:" + port + "' },", "");
    }

    private void fillDisk() {
        assertTrue(shell("head -c 17M /dev/zero >>" + state + "/ballast").err().contains("No space left"));
    }

    /** The first serial port needs a native library, which is unpacked to a file. */
    private void assertDevicesAreServed() throws Exception {
        assertANewcomerIsServed();
        Pty pty = new Pty();
        XrceDevice device = rig.own(XrceDevice.onSerial(rig.threads, pty));
        Files.createSymbolicLink(port, pty.path());
        device.awaitAgent().connect(1);
    }

    @Test
    public void itFillsUpInFlight() throws Exception {
        serve();
        fillDisk();
        assertDevicesAreServed();
        awaitLog("its sessions cannot be saved");
        expectedErrors = ".*No space left.*";
        gateway.startShell("update", "org.skybridge.frame").await();
        healthy.awaitProgress("an update", 200);
        assertTrue(gateway.shell("lb", "-s", "org.skybridge.frame").contains("Active"));

        Files.delete(state.resolve("ballast"));
        rig.threads.await("the sessions to be saved", () -> !scrape().contains("sessions_not_saved"));
    }

    @Test
    public void itIsFullAtARestart() throws Exception {
        Gateway.run(folder(), "links: {}\n").close();
        fillDisk();
        serve();
        assertDevicesAreServed();
    }

    @Test
    public void itIsReadOnly() throws Exception {
        must("mount -o remount,ro,bind " + state);
        serve();
        awaitLog("cannot write to the state folder");
        assertDevicesAreServed();
    }
}
