/**
 * Sends samples to viewers at the pace that each can take, whatever its protocol. Start at {@code Viewers}.
 */
@NullMarked
package org.skybridge.web.viewer;

import org.jspecify.annotations.NullMarked;
