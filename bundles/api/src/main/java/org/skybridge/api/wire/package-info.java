/** Transports and framings. */
@Export
@Version("1.1.0")
@NullMarked
package org.skybridge.api.wire;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
