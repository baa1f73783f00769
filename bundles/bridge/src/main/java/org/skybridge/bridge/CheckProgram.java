package org.skybridge.bridge;

import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicyOption;
import org.skybridge.api.types.Types;
import org.skybridge.internal.core.Links;

/** Offers {@link CheckCommand} to the launcher. */
@Component(property = "skybridge.program=check")
public final class CheckProgram implements ToIntFunction<List<String>> {
    private final CheckCommand check;

    @Activate
    public CheckProgram(
            @Reference Links links,
            @Reference(cardinality = ReferenceCardinality.OPTIONAL, policyOption = ReferencePolicyOption.GREEDY)
                    @Nullable
                    Types types) {
        check = new CheckCommand(links, () -> Optional.ofNullable(types), System.getenv(), System.out, System.err);
    }

    @Override
    public int applyAsInt(List<String> arguments) {
        return check.run(arguments);
    }
}
