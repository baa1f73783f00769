/**
 * What other gateways carry, so that no sample circles or arrives twice. See {@link
 * org.skybridge.router.relay.OtherGateways}.
 */
@NullMarked
package org.skybridge.router.relay;

import org.jspecify.annotations.NullMarked;
