/** Topic nodes, for the router and for applications. */
@Export
@Version("1.3.0")
@NullMarked
package org.skybridge.api.registry;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
