/**
 * Settings, who may connect, and what a request leads to: a file of the page, or a viewer. Start at {@code HttpRequests}.
 */
@NullMarked
package org.skybridge.web.http;

import org.jspecify.annotations.NullMarked;
