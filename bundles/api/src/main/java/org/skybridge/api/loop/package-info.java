/** The cooperative loop, and what lives as long as it does. */
@Export
@Version("1.1.0")
@NullMarked
package org.skybridge.api.loop;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
