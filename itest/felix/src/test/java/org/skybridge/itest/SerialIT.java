package org.skybridge.itest;

import static org.junit.Assert.assertEquals;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.Test;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.wiring.FrameworkWiring;
import org.skybridge.api.plan.LinkUri;
import org.skybridge.api.wire.Port;
import org.skybridge.api.wire.Transport;
import org.skybridge.testkit.Await;
import org.skybridge.testkit.Pty;

/** The serial transport with JNA as a bundle of its own. */
public class SerialIT extends OnFelix {
    @Test
    public void eachUpdateOpensPortsAndIsFreedWhileTheyStayOpen() throws Exception {
        for (int round = 0; round < 3; round++) {
            List<WeakReference<ClassLoader>> loader = new ArrayList<>();
            try (Pty pty = new Pty();
                    RandomAccessFile port = open(pty, loader)) {
                update("transport.serial");
                context.getBundle(0).adapt(FrameworkWiring.class).refreshBundles(null);
                Await.until("the old class loader to go", () -> {
                    System.gc();
                    return loader.get(0).get() == null;
                });
                pty.output().write(round);
                assertEquals(round, port.read());
            }
        }
    }

    private RandomAccessFile open(Pty pty, List<WeakReference<ClassLoader>> loader) throws IOException {
        Await.until("the transport", () -> serialTransport().isPresent());
        ServiceReference<?> reference = serialTransport().orElseThrow();
        try {
            Transport transport = (Transport) context.getService(reference);
            loader.add(new WeakReference<>(transport.getClass().getClassLoader()));
            return ((Port.Device) transport.open(LinkUri.parse("serial:" + pty.path()))).file();
        } finally {
            context.ungetService(reference);
        }
    }

    private Optional<ServiceReference<?>> serialTransport() {
        return Stream.ofNullable(bundle("transport.serial").getRegisteredServices())
                .flatMap(Stream::of)
                .filter(service ->
                        service.getProperty("component.name").toString().endsWith(".SerialTransport"))
                .findFirst();
    }
}
