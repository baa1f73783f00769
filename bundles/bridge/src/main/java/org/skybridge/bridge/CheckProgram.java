package org.skybridge.bridge;

import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicyOption;
import org.skybridge.bridge.compile.Sections;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.yaml.Section;

/** Offers {@link CheckCommand} to the launcher. */
@Component(property = "skybridge.program=check")
public final class CheckProgram implements ToIntFunction<List<String>> {
    private final CheckCommand check;

    @Activate
    public CheckProgram(
            BundleContext context,
            @Reference Links links,
            @Reference(policyOption = ReferencePolicyOption.GREEDY) List<ServiceReference<Section>> providers,
            @Reference(cardinality = ReferenceCardinality.OPTIONAL, policyOption = ReferencePolicyOption.GREEDY)
                    @Nullable
                    TypeStore types) {
        Sections sections = new Sections();
        providers.forEach(provider ->
                sections.add(String.valueOf(provider.getProperty(Section.KEY)), () -> context.getService(provider)));
        check = new CheckCommand(
                links,
                () -> Optional.ofNullable(types),
                sections,
                new Importers(context).named(Importers.MAVLINK_ROUTER),
                System.getenv(),
                System.out,
                System.err);
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        return check.run(arguments);
    }
}
