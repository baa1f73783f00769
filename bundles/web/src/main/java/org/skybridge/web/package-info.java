/**
 * The gateway file's key {@code web}, and the server that it starts. Start at {@code WebServer}.
 */
@NullMarked
package org.skybridge.web;

import org.jspecify.annotations.NullMarked;
