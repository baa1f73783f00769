package org.skybridge.link.wire;

import org.jspecify.annotations.Nullable;

/** The peer on a path, as far as a wire needs to know it. */
public interface PathUser {
    @Nullable
    Object session();

    /** When its session last spoke. */
    long heardNs();

    /** What a saved session keeps of its path has changed. */
    void onPlaceChanged();
}
