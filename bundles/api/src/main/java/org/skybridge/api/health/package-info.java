/** Counted losses, and findings. */
@Export
@Version("1.1.0")
@NullMarked
package org.skybridge.api.health;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
