/**
 * The facts of MAVLink that its framing and its protocol share: the layout of a frame, and the table of messages. It is
 * not for plug-ins. Start at {@code Frames}.
 */
@Export(attribute = "x-internal:=true")
@Version("1.0.0")
@NullMarked
package org.skybridge.internal.mavlink;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
