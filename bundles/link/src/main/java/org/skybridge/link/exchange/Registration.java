package org.skybridge.link.exchange;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.Handle;

/** Something that an engine has opened at the router, with the way to open it again at the next one. */
class Registration<P, T extends Handle> implements Handle {
    /** What it is at the router; null while there is none. */
    @Nullable
    T opened;

    private final Registrations<P> group;
    private final Function<P, T> opener;

    Registration(Registrations<P> group, Function<P, T> opener) {
        this.group = group;
        this.opener = opener;
    }

    final void open(P parent) {
        opened = opener.apply(parent);
    }

    @Override
    public final void close() {
        T closing = opened;
        opened = null;
        if (group.remove(this) && closing != null) {
            closing.close();
        }
    }
}
