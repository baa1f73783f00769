package org.skybridge.itest;

import static org.ops4j.pax.exam.CoreOptions.frameworkProperty;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import javax.inject.Inject;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.junit.runner.RunWith;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.CoreOptions;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.junit.PaxExam;
import org.ops4j.pax.exam.spi.reactors.ExamReactorStrategy;
import org.ops4j.pax.exam.spi.reactors.PerClass;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.testkit.Await;

/**
 * Runs a test class inside Felix, with exactly the distribution's bundles and the test kit. The class's tests share
 * one framework, whose gateway starts with no links.
 */
@RunWith(PaxExam.class)
@ExamReactorStrategy(PerClass.class)
public abstract class OnFelix {
    private static final String PRODUCT = "org.skybridge.";

    @Inject
    protected BundleContext context;

    /** A subclass that needs more overrides this, and adds to its result. */
    @Configuration
    public Option[] configuration() throws IOException {
        Path state = Files.createTempDirectory(
                Files.createDirectories(Path.of("target/felix").toAbsolutePath()), "state");
        Path file = Files.writeString(state.resolve("gateway.yaml"), "links: {}\n");
        List<Option> options = new ArrayList<>(List.of(
                CoreOptions.junitBundles(),
                CoreOptions.bundle(testKit(state).toUri().toString()),
                frameworkProperty("skybridge.state").value(state.toString()),
                frameworkProperty("skybridge.file").value(file.toString()),
                frameworkProperty("gosh.args").value("--nointeractive")));
        Distribution.bundles()
                .forEach(jar -> options.add(CoreOptions.bundle(jar.toUri().toString())));
        return options.toArray(new Option[0]);
    }

    /** The test kit's jar as a bundle, so that its fakes implement the API bundle's interfaces. */
    private static Path testKit(Path folder) throws IOException {
        Path jar = Files.copy(
                Path.of(URI.create(Await.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toString())),
                folder.resolve("testkit.jar"));
        return Jars.withHeaders(
                jar,
                jar,
                Map.of(
                        "Bundle-ManifestVersion", "2",
                        "Bundle-SymbolicName", "testkit",
                        "Export-Package", Await.class.getPackageName(),
                        "DynamicImport-Package", "*"));
    }

    /** Waits for the service. Keeping it through an update of its bundle keeps the old class loader. */
    protected <T> T service(Class<T> type) {
        AtomicReference<T> found = new AtomicReference<>();
        Await.until("the service " + type.getName(), () -> {
            ServiceReference<T> reference = context.getServiceReference(type);
            found.set(reference == null ? null : context.getService(reference));
            return found.get() != null;
        });
        return found.get();
    }

    /** Replaces the gateway file, and returns once it is applied. A bad one is refused. */
    protected void apply(String yaml) throws IOException {
        Path file = Path.of(context.getProperty("skybridge.file"));
        Files.move(Files.writeString(file.resolveSibling("next"), yaml), file, StandardCopyOption.ATOMIC_MOVE);
        service(Links.class);
        service(GatewayFile.class).reload();
    }

    /** A product bundle, by a name such as {@code transport.tcp}. */
    protected Bundle bundle(String name) {
        return Arrays.stream(context.getBundles())
                .filter(bundle -> (PRODUCT + name).equals(bundle.getSymbolicName()))
                .findFirst()
                .orElseThrow(() -> new AssertionError("no bundle " + name));
    }

    /** Updates a product bundle from the distribution's jar, which gives it a new class loader. */
    protected void update(String name) throws IOException, BundleException {
        try (InputStream jar = Files.newInputStream(Distribution.bundle(name))) {
            bundle(name).update(jar);
        }
    }

    /** Runs a line of Gogo, and returns what it printed. */
    protected String gogo(String line) throws Exception {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (CommandSession session =
                service(CommandProcessor.class).createSession(InputStream.nullInputStream(), out, out)) {
            Object result = session.execute(line);
            return out.toString(StandardCharsets.UTF_8) + Objects.toString(result, "");
        }
    }
}
