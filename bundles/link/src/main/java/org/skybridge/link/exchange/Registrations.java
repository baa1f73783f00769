package org.skybridge.link.exchange;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;
import org.skybridge.api.health.DropReason;
import org.skybridge.api.health.DropReport;

/** The standing declarations of one link or one device, in the order in which they were made. */
final class Registrations<P> {
    /** The link's or the device's side of the router; null while there is no router. */
    @Nullable
    P parent;

    /** Each with the way to open it at a router. */
    private final Map<RouterEnd<?>, Consumer<P>> standing = new LinkedHashMap<>();

    /** Engines keep these for as long as they like, and never close them. */
    private final Set<Report> reports = Collections.newSetFromMap(new WeakHashMap<>(2));

    private final DropReport counting;

    /** {@code counting} takes the drops while there is no router. */
    Registrations(DropReport counting) {
        this.counting = counting;
    }

    <T extends Handle, E extends RouterEnd<T>> E add(E end, Function<P, T> opener) {
        Consumer<P> open = router -> end.atRouter = opener.apply(router);
        if (parent != null) {
            open.accept(parent);
        }
        standing.put(end, open);
        end.onClose = () -> {
            T closing = end.atRouter;
            end.atRouter = null;
            if (standing.remove(end) != null && closing != null) {
                closing.close();
            }
        };
        return end;
    }

    Handle declare(Function<P, Handle> opener) {
        return add(new RouterEnd<Handle>(), opener);
    }

    DropReport report(Function<P, DropReport> lookUp) {
        Report report = new Report(lookUp);
        reports.add(report);
        return report;
    }

    void declareAgain(P next) {
        parent = next;
        for (RouterEnd<?> end : List.copyOf(standing.keySet())) {
            Consumer<P> open = standing.get(end);
            if (open != null && end.atRouter == null) {
                open.accept(next);
            }
        }
    }

    /** Lets go of every object of the router, without closing any. */
    void detach() {
        parent = null;
        standing.keySet().forEach(end -> end.atRouter = null);
        reports.forEach(report -> report.found = null);
    }

    /** The parent has closed, and has closed them all. */
    void clear() {
        detach();
        standing.clear();
    }

    private final class Report implements DropReport {
        private final Function<P, DropReport> lookUp;
        private @Nullable DropReport found;

        Report(Function<P, DropReport> lookUp) {
            this.lookUp = lookUp;
        }

        @Override
        public void dropped(DropReason reason, long samples) {
            if (found == null && parent != null) {
                found = lookUp.apply(parent);
            }
            (found != null ? found : counting).dropped(reason, samples);
        }
    }
}
