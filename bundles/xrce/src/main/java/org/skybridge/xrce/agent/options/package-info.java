/**
 * The options of an {@code xrce-agent} link, and the names that they give a device's topics. Start at {@link
 * org.skybridge.xrce.agent.options.AgentOptions}.
 */
@NullMarked
package org.skybridge.xrce.agent.options;

import org.jspecify.annotations.NullMarked;
