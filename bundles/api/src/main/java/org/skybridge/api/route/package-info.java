/** How protocols hand samples to the router, and get them from it. */
@Export
@Version("1.1.0")
@NullMarked
package org.skybridge.api.route;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
