/**
 * Prometheus metrics and health checks over HTTP. {@code Metric} lists the metrics, and {@code Scrape} fills them in.
 */
@NullMarked
package org.skybridge.metrics;

import org.jspecify.annotations.NullMarked;
