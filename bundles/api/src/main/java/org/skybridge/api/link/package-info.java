/** Links, and the protocols that run on them. */
@Export
@Version("1.2.0")
@NullMarked
package org.skybridge.api.link;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
