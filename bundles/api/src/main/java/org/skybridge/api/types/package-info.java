/** Message definitions. */
@Export
@Version("1.1.0")
@NullMarked
package org.skybridge.api.types;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
