/** Links, addresses and topic patterns, as a gateway file gives them. */
@Export
@Version("1.1.0")
@NullMarked
package org.skybridge.api.plan;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
