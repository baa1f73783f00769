/**
 * Reads YAML within limits, and reports each error with its file, line and column. It knows none of a gateway file's
 * keys, and is not for plug-ins. Start at {@code YamlValue}.
 */
@Export(attribute = "x-internal:=true")
@Version("1.0.0")
@NullMarked
package org.skybridge.internal.yaml;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
