package org.skybridge.bridge;

import java.util.Map;
import java.util.Optional;
import org.skybridge.api.link.Links;
import org.skybridge.api.plan.Plan;

/** Lets the simulation compile a gateway file as the bridge does, without its threads and its file watcher. */
public final class Plans {
    private Plans() {}

    public static Plan compile(Links links, String yaml) {
        Compilation compilation = new Compilation(links, Map.of(), new Snapshot());
        return compilation.gateway(compilation.open(new Source.Text(yaml))).plan(type -> Optional.empty());
    }
}
