/**
 * Message definitions in detail, and in several versions at once. It is not for plug-ins. Start at {@code TypeStore}.
 */
@Export(attribute = "x-internal:=true")
@Version("1.0.0")
@NullMarked
package org.skybridge.internal.types;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
