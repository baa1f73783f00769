/**
 * The differential suite: seeded scripts of commands and faults, run against the built distribution and against
 * MicroXRCEAgent.
 *
 * <p>Start at {@link org.skybridge.itest.differential.Scenario} for the scripts, and at {@link
 * org.skybridge.itest.differential.Oracle} for what passes. A {@link org.skybridge.itest.differential.Run} plays one
 * script against one gateway.
 */
package org.skybridge.itest.differential;
