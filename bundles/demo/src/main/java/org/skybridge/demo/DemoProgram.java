package org.skybridge.demo;

import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.ToIntFunction;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.skybridge.api.RefusedException;
import org.skybridge.api.registry.Registry;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.yaml.Section;

/** Offers {@link Demo} to the launcher. An instance runs it once. */
@Component(property = "skybridge.program=demo")
public final class DemoProgram implements ToIntFunction<List<String>> {
    private final BundleContext context;
    private final RegistryUsers crew = new RegistryUsers();
    private final LivePage page = new LivePage();
    private final Demo demo;

    @Activate
    public DemoProgram(BundleContext context, @Reference Links links) {
        this.context = context;
        demo = new Demo(links, crew, page, this::update, System.out);
    }

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    void setRegistry(Registry registry) {
        crew.use(registry);
    }

    void unsetRegistry(Registry registry) {
        crew.lose(registry);
    }

    @Reference(
            cardinality = ReferenceCardinality.OPTIONAL,
            policy = ReferencePolicy.DYNAMIC,
            target = "(" + Section.KEY + "=web)")
    void setWeb(Section web) {
        page.use(web);
    }

    void unsetWeb(Section web) {
        page.lose(web);
    }

    @Deactivate
    void deactivate() {
        demo.stop();
        crew.close();
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        if (arguments.contains("--help") || arguments.contains("-h")) {
            System.out.println("Usage: skybridge demo [--seconds N]");
            System.out.println(
                    "Flies a simulated vehicle through the gateway, on this host only, for N seconds or until Ctrl-C.");
            return 0;
        }
        OptionalInt seconds = Demo.seconds(arguments);
        if (seconds.isEmpty()) {
            System.err.println("usage: skybridge demo [--seconds N], where N is a whole number from 1");
            return 2;
        }
        try {
            demo.run(seconds.getAsInt(), Plan.domainIn(System.getenv()));
            return 0;
        } catch (RefusedException e) {
            System.err.println(Words.printable(String.valueOf(e.getMessage())));
            return 1;
        } catch (InterruptedException stopped) {
            return 0;
        } finally {
            crew.close();
        }
    }

    private void update(String name) {
        Bundle bundle = Arrays.stream(context.getBundles())
                .filter(candidate -> ("org.skybridge." + name).equals(candidate.getSymbolicName()))
                .findFirst()
                .orElseThrow(() -> new RefusedException("the bundle '" + name + "' is not installed"));
        try {
            bundle.update();
        } catch (BundleException e) {
            throw new RefusedException("cannot update the bundle '" + name + "': " + e.getMessage(), e);
        }
    }
}
