package org.skybridge.link.context;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import org.skybridge.api.health.Counter;
import org.skybridge.api.health.Finding;
import org.skybridge.api.health.Health;
import org.skybridge.api.wire.FrameHandler;
import org.slf4j.LoggerFactory;

/** One link's traffic, losses and findings. */
public final class LinkHealth implements Health {

    private static final int MAX_FINDINGS = 1000;

    private record Key(String code, String subject) {}

    public final String link;
    public long framesIn;
    public long framesOut;
    public long bytesIn;
    public long bytesOut;

    private final Map<String, Counter> drops = new TreeMap<>();
    private final Map<Key, Finding> findings = new LinkedHashMap<>();

    public LinkHealth(String link) {
        this.link = link;
    }

    @Override
    public Counter drops(String reason) {
        return drops.computeIfAbsent(reason, unused -> new Counter());
    }

    /** Counts what a decoder throws away: noise by the byte, and the rest by the frame. */
    public void count(FrameHandler.Fault fault, int bytes) {
        switch (fault) {
            case NOISE -> drops("noise_bytes").add(bytes);
            case CUT_FRAME -> drops("cut_frame").increment();
            case BAD_CRC -> drops("bad_crc").increment();
            case OVERSIZE_FRAME -> drops("oversize_frame").increment();
            case WRONG_ADDRESS -> drops("wrong_address").increment();
        }
    }

    /** Past the limit, the oldest finding makes way. */
    @Override
    public void raise(String code, String subject, String problem, String advice) {
        String sentence = advice.isEmpty()
                ? ""
                : Character.toUpperCase(advice.charAt(0)) + stopped(advice).substring(1);
        if (findings.put(new Key(code, subject), new Finding(link, code, subject, problem, sentence)) == null) {
            // The log limits each logger's rate, and a flood of one kind of finding must not hide the others.
            LoggerFactory.getLogger(LinkHealth.class.getName() + "." + code)
                    .warn("{}: {} {}", link, stopped(problem), sentence);
            if (findings.size() > MAX_FINDINGS) {
                findings.remove(findings.keySet().iterator().next());
            }
        }
    }

    private static String stopped(String text) {
        return text.endsWith(".") ? text : text + ".";
    }

    @Override
    public void clear(String code, String subject) {
        findings.remove(new Key(code, subject));
    }

    public void clearAll() {
        findings.clear();
    }

    public Collection<Finding> findings() {
        return findings.values();
    }

    public Map<String, Long> dropped() {
        Map<String, Long> dropped = new TreeMap<>();
        drops.forEach((reason, counter) -> {
            if (counter.value() > 0) {
                dropped.put(reason, counter.value());
            }
        });
        return dropped;
    }
}
