/** Requests and their replies, in the form that no protocol owns. */
@Export
@Version("1.0.0")
@NullMarked
package org.skybridge.api.call;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
