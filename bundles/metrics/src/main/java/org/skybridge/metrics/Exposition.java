package org.skybridge.metrics;

import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.skybridge.internal.text.Words;

/**
 * The series of one scrape. Prometheus rejects a whole scrape for one repeated series or one invalid byte, and devices
 * choose many of the label values. So values are cleaned, and series that then look alike are added together.
 */
final class Exposition {
    static final String CONTENT_TYPE = PrometheusTextFormatWriter.CONTENT_TYPE;

    private static final int LONGEST_LABEL = 256;

    private final Map<Metric, Map<Labels, Double>> series = new LinkedHashMap<>();

    /** Takes names and values in turn. */
    static Labels labels(String... pairs) {
        String[] clean = pairs.clone();
        for (int i = 1; i < clean.length; i += 2) {
            String cut = clean[i].substring(0, Math.min(clean[i].length(), LONGEST_LABEL));
            // The round trip replaces half a surrogate pair now, before the series are compared.
            clean[i] = new String(Words.printable(cut).getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
        }
        return Labels.of(clean);
    }

    void add(Metric metric, Labels labels, double value) {
        series.computeIfAbsent(metric, unused -> new HashMap<>()).merge(labels, value, Double::sum);
    }

    void add(Metric metric, double value) {
        add(metric, Labels.EMPTY, value);
    }

    void write(OutputStream out) throws IOException {
        PrometheusTextFormatWriter writer = PrometheusTextFormatWriter.create();
        for (Map.Entry<Metric, Map<Labels, Double>> family : series.entrySet()) {
            writer.write(out, MetricSnapshots.of(snapshot(family.getKey(), family.getValue())));
        }
    }

    private static MetricSnapshot snapshot(Metric metric, Map<Labels, Double> values) {
        if (metric.isCounter()) {
            CounterSnapshot.Builder counter = CounterSnapshot.builder();
            values.forEach((labels, value) -> counter.dataPoint(CounterDataPointSnapshot.builder()
                    .labels(labels)
                    .value(value)
                    .build()));
            return counter.name(metric.familyName()).help(metric.help()).build();
        }
        GaugeSnapshot.Builder gauge = GaugeSnapshot.builder();
        values.forEach((labels, value) -> gauge.dataPoint(
                GaugeDataPointSnapshot.builder().labels(labels).value(value).build()));
        return gauge.name(metric.familyName()).help(metric.help()).build();
    }
}
