/**
 * Keeps the running plan in step with the gateway file, and provides {@code skybridge check}. Start at
 * {@code PlanUpdater}. It uses {@code compile}, which uses {@code yaml}.
 */
@NullMarked
package org.skybridge.bridge;

import org.jspecify.annotations.NullMarked;
