package org.skybridge.shell.commands;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
import org.apache.felix.service.command.Function;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.wiring.FrameworkWiring;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;

/**
 * Stands in for three of Felix's commands. Felix's {@code start} takes no symbolic name, though its {@code stop} does.
 * Its {@code refresh} and {@code resolve} fail when no bundle is named.
 */
public final class BundleCommands {
    public static final String SCOPE = "bundle";

    private final BundleContext context;

    BundleCommands(BundleContext context) {
        this.context = context;
    }

    @Descriptor("start bundles")
    public Object start(
            CommandSession session,
            @Descriptor("symbolic names, ids or URLs, and the flags of felix:start") String... words)
            throws Exception {
        List<Object> arguments = new ArrayList<>();
        for (String word : words) {
            boolean isIdFlagOrUrl = word.matches("\\d+|-.*|.*:.*");
            arguments.add(isIdFlagOrUrl ? word : String.valueOf(named(word).getBundleId()));
        }
        return ((Function) session.get("felix:start")).execute(session, arguments);
    }

    @Descriptor("refresh bundles")
    public void refresh(
            @Descriptor("the bundles; with none, all that have been updated or uninstalled") Bundle... bundles) {
        wiring().refreshBundles(bundles.length == 0 ? null : List.of(bundles));
    }

    @Descriptor("resolve bundles")
    public void resolve(@Descriptor("the bundles; with none, all") Bundle... bundles) {
        if (!wiring().resolveBundles(bundles.length == 0 ? null : List.of(bundles))) {
            throw new RefusedException("not all bundles resolve; 'start' says what one lacks");
        }
    }

    private Bundle named(String name) {
        Map<String, Bundle> installed = new HashMap<>();
        for (Bundle bundle : context.getBundles()) {
            installed.put(String.valueOf(bundle.getSymbolicName()), bundle);
        }
        Bundle bundle = installed.get(name);
        if (bundle == null) {
            throw new RefusedException(Words.unknown("bundle", name, installed.keySet()));
        }
        return bundle;
    }

    private FrameworkWiring wiring() {
        return context.getBundle(Constants.SYSTEM_BUNDLE_ID).adapt(FrameworkWiring.class);
    }
}
