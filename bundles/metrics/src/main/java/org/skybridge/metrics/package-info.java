/** Prometheus metrics and health checks over HTTP. */
@NullMarked
package org.skybridge.metrics;

import org.jspecify.annotations.NullMarked;
