package org.skybridge.itest;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

/** Gogo's {@code update}, beside the launcher's refresh of what it leaves in use. */
public class GogoUpdateIT {
    @Rule
    public final TemporaryFolder scratch = new TemporaryFolder();

    @Test
    public void everyUpdateLeavesTheBundleRunning() throws IOException {
        try (Gateway gateway = Gateway.run(scratch.getRoot().toPath(), "links: {}\n")) {
            assertEquals(
                    "",
                    gateway.shell("update org.skybridge.registry; ".repeat(50)).strip());
            assertTrue(gateway.shell("lb", "-s", "org.skybridge.registry").contains("Active"));
        }
    }
}
