/** Helpers that several of the product's bundles share: quotas, files, threads and sockets. It is not for plug-ins. */
@Export(attribute = "x-internal:=true")
@Version("1.0.0")
@NullMarked
package org.skybridge.internal.support;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
