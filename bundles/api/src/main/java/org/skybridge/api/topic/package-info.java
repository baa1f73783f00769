/** Samples and topics in the form that no protocol owns. */
@Export
@Version("1.1.0")
@NullMarked
package org.skybridge.api.topic;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
