/**
 * Reads YAML within limits, and reports each error with its file, line and column. It knows none of a gateway file's
 * keys. Start at {@code YamlValue}.
 */
@NullMarked
package org.skybridge.bridge.yaml;

import org.jspecify.annotations.NullMarked;
