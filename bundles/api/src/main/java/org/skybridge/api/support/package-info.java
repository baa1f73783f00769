/** Logic that several of the product's bundles share. It is not for plug-ins. */
@Export
@Version("1.0.0")
@NullMarked
package org.skybridge.api.support;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
