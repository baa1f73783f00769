/**
 * General helpers that know nothing of Zenoh. Start at {@code Handles}, which ties what is opened to what it is for.
 */
@NullMarked
package org.skybridge.zenoh.support;

import org.jspecify.annotations.NullMarked;
