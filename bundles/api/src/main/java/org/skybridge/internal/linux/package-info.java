/** The C library, for what the JDK has no call for. It is not for plug-ins. */
@Export(attribute = "x-internal:=true")
@Version("1.0.0")
@NullMarked
package org.skybridge.internal.linux;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
