/**
 * What all participants of one link share: the hosts that may be reached, drop counters, findings, memory budgets, and
 * the two ways of scheduling work. Start at {@code SharedResources}.
 */
@NullMarked
package org.skybridge.dds.context;

import org.jspecify.annotations.NullMarked;
