/**
 * DDS-XRCE's bytes, in eProsima's dialect: headers, submessages and CDR. It keeps no state. Start at {@link
 * org.skybridge.xrce.wire.Xrce}.
 */
@NullMarked
package org.skybridge.xrce.wire;

import org.jspecify.annotations.NullMarked;
