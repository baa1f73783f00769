package org.skybridge.bridge;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.component.annotations.ReferencePolicyOption;
import org.skybridge.api.RefusedException;
import org.skybridge.bridge.compile.Sections;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.Section;
import org.slf4j.LoggerFactory;

/**
 * Runs a {@link PlanUpdater} on what Configuration Admin names, or else the framework's properties. It is also the program
 * {@code run}.
 */
@Component(immediate = true, configurationPid = "org.skybridge.bridge", property = "skybridge.program=run")
public final class BridgeComponent implements GatewayFile, ToIntFunction<List<String>> {
    private final BundleContext context;
    private final AtomicReference<@Nullable TypeStore> types = new AtomicReference<>();
    private final Sections sections = new Sections();
    private final PlanUpdater gateway;

    @Activate
    public BridgeComponent(BundleContext context, @Reference Links links) {
        this.context = context;
        String options = context.getProperty("skybridge.options");
        gateway = new PlanUpdater(
                links,
                () -> Optional.ofNullable(types.get()),
                System.getenv(),
                sections,
                options == null ? null : new ConfigSource.Text("command line", options),
                line -> LoggerFactory.getLogger(PlanUpdater.class).error("{}", line));
    }

    @Activate
    void activate(Map<String, Object> properties) {
        configure(properties, gateway::start);
    }

    @Modified
    void modified(Map<String, Object> properties) {
        configure(properties, gateway::change);
    }

    private void configure(Map<String, Object> properties, Consumer<ConfigSource> use) {
        try {
            ConfigSource.of(properties.get("file"), properties.get("yaml"))
                    .or(() -> ConfigSource.of(
                            context.getProperty("skybridge.file"), context.getProperty("skybridge.yaml")))
                    .or(() -> new Importers(context)
                            .launched(warning ->
                                    LoggerFactory.getLogger(Importers.class).warn("{}", warning)))
                    .ifPresent(use);
        } catch (RefusedException e) {
            gateway.refuse(String.valueOf(e.getMessage()));
        }
    }

    @Deactivate
    void deactivate() {
        gateway.close();
    }

    @Reference(
            cardinality = ReferenceCardinality.OPTIONAL,
            policy = ReferencePolicy.DYNAMIC,
            policyOption = ReferencePolicyOption.GREEDY)
    void setTypes(TypeStore service) {
        types.set(service);
        gateway.typesArrived();
    }

    @Reference(cardinality = ReferenceCardinality.MULTIPLE, policy = ReferencePolicy.DYNAMIC)
    void addSection(ServiceReference<Section> section) {
        sections.add(String.valueOf(section.getProperty(Section.KEY)), () -> context.getService(section));
        gateway.sectionArrived();
    }

    /** Only Skybridge's own launcher has one. Elsewhere, every bundle is started from the outset. */
    @Reference(cardinality = ReferenceCardinality.OPTIONAL, target = "(skybridge.starter=bundles)")
    void setStarter(Predicate<String> starter) {
        gateway.starter = starter;
    }

    void removeSection(ServiceReference<Section> section) {
        sections.remove(String.valueOf(section.getProperty(Section.KEY)));
    }

    void unsetTypes(TypeStore service) {
        types.compareAndSet(service, null);
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        try {
            gateway.applyFirst();
            return 0;
        } catch (RefusedException e) {
            CheckCommand.print(e, System.err);
            return 1;
        }
    }

    @Override
    public String reload() {
        return gateway.reload();
    }

    @Override
    public String problem() {
        return gateway.problem();
    }
}
