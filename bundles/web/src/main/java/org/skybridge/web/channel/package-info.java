/**
 * The gateway as viewers see it: one channel for each topic name. Start at {@code ChannelTable}.
 */
@NullMarked
package org.skybridge.web.channel;

import org.jspecify.annotations.NullMarked;
