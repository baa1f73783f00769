package org.skybridge.bridge;

import java.util.Map;
import java.util.Optional;
import org.skybridge.bridge.compile.Compilation;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Plan;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;

/** Lets the simulation compile a gateway file as the bridge does, without its threads and its file watcher. */
public final class Plans {
    private Plans() {}

    public static Plan compile(Links links, String yaml) {
        Compilation compilation = new Compilation(links, Map.of(), new FileSnapshot());
        return compilation
                .gateway(compilation.open(new ConfigSource.Text(yaml)))
                .plan(type -> Optional.empty());
    }
}
