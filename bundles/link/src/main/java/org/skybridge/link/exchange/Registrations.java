package org.skybridge.link.exchange;

import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;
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

    private final Set<Registration<P, ?>> standing = new LinkedHashSet<>();

    /** Engines keep these for as long as they like, and never close them. */
    private final Set<Report> reports = Collections.newSetFromMap(new WeakHashMap<>(2));

    private final DropReport counting;

    /** {@code counting} takes the drops while there is no router. */
    Registrations(DropReport counting) {
        this.counting = counting;
    }

    <D extends Registration<P, ?>> D add(D registration) {
        if (parent != null) {
            registration.open(parent);
        }
        standing.add(registration);
        return registration;
    }

    Handle declare(Function<P, Handle> opener) {
        return add(new Registration<>(this, opener));
    }

    boolean remove(Registration<P, ?> registration) {
        return standing.remove(registration);
    }

    DropReport report(Function<P, DropReport> lookUp) {
        Report report = new Report(lookUp);
        reports.add(report);
        return report;
    }

    void declareAgain(P next) {
        parent = next;
        for (Registration<P, ?> registration : List.copyOf(standing)) {
            if (standing.contains(registration) && registration.opened == null) {
                registration.open(next);
            }
        }
    }

    /** Lets go of every object of the router, without closing any. */
    void detach() {
        parent = null;
        standing.forEach(registration -> registration.opened = null);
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
