package org.skybridge.translate;

import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.skybridge.api.RefusedException;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.route.Transform;
import org.skybridge.internal.support.Threads;
import org.skybridge.internal.types.Library;
import org.skybridge.internal.types.TypeStore;
import org.skybridge.internal.yaml.ConfigSource;
import org.skybridge.internal.yaml.FileSnapshot;
import org.skybridge.internal.yaml.Section;
import org.skybridge.internal.yaml.YamlValue;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.route.Translator;
import org.skybridge.translate.route.WarmUp;
import org.skybridge.translate.rule.RuleSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the key {@code translate}, which names files of rules, and offers the {@link Translator}. The bridge takes the
 * key as given wherever definitions are known, so a gateway with none never loads this class.
 */
@Component(property = Section.KEY + "=translate")
public final class TranslateComponent implements Section {
    private static final Logger LOG = LoggerFactory.getLogger(TranslateComponent.class);

    private final BundleContext context;
    private final Loop loop;

    /** Conversion goes on while the bundle that has the definitions is replaced. */
    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable TypeStore types;

    /** The last table that was made, and the user's rules in it. */
    private @Nullable TranslationTable table;

    private RuleSet rules = RuleSet.EMPTY;
    private @Nullable TranslationTable inUse;
    private @Nullable Translator translator;
    private @Nullable ServiceRegistration<Transform> service;
    private long revision;
    private boolean stopped;

    @Activate
    public TranslateComponent(BundleContext context, @Reference Loop loop) {
        this.context = context;
        this.loop = loop;
    }

    @Override
    public Runnable read(YamlValue value, FileSnapshot files) {
        RuleSet own = value.items().stream()
                .flatMap(item -> readFile(item, files).stream())
                .reduce(RuleSet.EMPTY, RuleSet::then);
        return new Section.Typed() {
            @Override
            public void check() {
                tableFor(own);
            }

            @Override
            public void run() {
                use(tableFor(own));
            }
        };
    }

    private static Optional<RuleSet> readFile(YamlValue item, FileSnapshot files) {
        return item.as(item::resolve).flatMap(path -> {
            try {
                return Optional.of(RuleSet.read(new ConfigSource.File(path), files));
            } catch (RefusedException e) {
                String.valueOf(e.getMessage()).lines().forEach(item::report);
                return Optional.empty();
            }
        });
    }

    /** The transform stays, since the router would keep its topics waiting for it. */
    @Override
    public void remove() {
        use(tableFor(RuleSet.EMPTY));
    }

    @SuppressWarnings("ReferenceEquality") // A load makes a new library, and comparing two would walk all their types.
    private TranslationTable tableFor(RuleSet own) {
        TypeStore store = types;
        Library library = store != null ? store.library() : table != null ? table.library : Library.EMPTY;
        if (table == null || table.library != library || !rules.equals(own)) {
            table = new TranslationTable(library, own);
            rules = own;
        }
        return table;
    }

    private synchronized void use(TranslationTable next) {
        if (stopped || next.equals(inUse)) {
            return;
        }
        inUse = next;
        Translator running = translator;
        if (running == null || service == null) {
            Threads.daemon("skybridge-translate", () -> WarmUp.run(next)).start();
            translator = new Translator(loop, next, line -> LOG.info("{}", line));
            service = context.registerService(Transform.class, translator, null);
        } else {
            loop.run("take new translations", () -> running.use(next));
            service.setProperties(FrameworkUtil.asDictionary(Map.of("revision", ++revision)));
        }
    }

    @Deactivate
    synchronized void deactivate() {
        stopped = true;
        if (service != null) {
            service.unregister();
        }
    }
}
