/**
 * What keeps commands safe between gateways: their age, the one vehicle that obeys them, and the names that a
 * certificate may use. Start at {@code SampleAges}.
 */
@NullMarked
package org.skybridge.zenoh.fleet;

import org.jspecify.annotations.NullMarked;
