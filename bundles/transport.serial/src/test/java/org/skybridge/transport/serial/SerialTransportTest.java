package org.skybridge.transport.serial;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.io.RandomAccessFile;
import org.junit.Test;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;
import org.skybridge.testkit.Pty;

public class SerialTransportTest {
    private final SerialTransport transport = new SerialTransport();

    @Test(timeout = 60_000)
    public void carriesBytesBothWays() throws IOException {
        try (Pty pty = new Pty();
                RandomAccessFile file = ((Port.Device) transport.open(LinkUri.parse("serial:" + pty.path()))).file()) {
            pty.output().write(13);
            assertEquals(13, file.read());
            file.write(10);
            assertEquals(10, pty.input().read());
        }
    }
}
