package org.skybridge.link;

import org.jspecify.annotations.Nullable;

/** The peer on a path, as far as a wire needs to know it. */
interface PathUser {
@Nullable Object session();

/** When its session last spoke. */
long heardNs();
}
