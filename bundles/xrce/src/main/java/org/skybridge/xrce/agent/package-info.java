/**
 * The protocol {@code xrce-agent}: who gets a session, whose a frame is, and when a session ends or resumes. Start at
 * {@link org.skybridge.xrce.agent.AgentEngine}.
 */
@NullMarked
package org.skybridge.xrce.agent;

import org.jspecify.annotations.NullMarked;
