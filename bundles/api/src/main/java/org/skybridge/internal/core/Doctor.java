package org.skybridge.internal.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.internal.text.Formats;

/** Gathers the reasons why data is not flowing. Any thread but the loop's. */
public final class Doctor {
    private static final String START_IT = "Find it with 'lb' and start it; 'scr:list' shows what its components lack.";

    private Doctor() {}

    /** By link and code. One fault can raise a finding for every topic, which would hide the rest of a plain list. */
    public static Collection<List<Finding>> byKind(List<Finding> findings) {
        return findings.stream()
                .collect(Collectors.groupingBy(
                        finding -> List.of(finding.link(), finding.code()), LinkedHashMap::new, Collectors.toList()))
                .values();
    }

    /** A service is null while its bundle is away, which is a finding too. */
    public static List<Finding> examine(
            @Nullable Loop loop,
            @Nullable GatewayFile file,
            @Nullable Router router,
            @Nullable Links links,
            Collection<FindingSource> others) {
        List<Finding> findings = new ArrayList<>();
        String problem = file == null ? "" : file.problem();
        for (String error : problem.lines().toList()) {
            findings.add(new Finding(
                    "",
                    "file_not_applied",
                    "gateway file",
                    error,
                    "Correct the file and save it. The earlier set-up is still running."));
        }
        others.forEach(source -> findings.addAll(source.findings()));
        if (loop == null) {
            findings.add(absent("scheduler"));
            return findings;
        }
        examineLoop(loop.info(), findings);
        try {
            examineRouter(loop, router, findings);
            examineLinks(links, findings);
        } catch (RefusedException e) {
            findings.add(new Finding(
                    "", "loop_stuck", "loop", String.valueOf(e.getMessage()), "The log names the work that holds it."));
        }
        return findings;
    }

    public static String notServing(String bundle) {
        return "the bundle org.skybridge." + bundle + " is not serving";
    }

    private static void examineLoop(LoopInfo loop, List<Finding> findings) {
        for (LoopInfo.Work work : loop.work()) {
            if (work.faults() > 0) {
                findings.add(new Finding(
                        "",
                        "loop_fault",
                        work.name(),
                        "faults: " + work.faults() + "; the last was " + work.lastFault(),
                        "This is a bug in the bundle that owns the work. The loop goes on."));
            }
        }
        if (loop.stalls() > 0) {
            findings.add(new Finding(
                    "",
                    "loop_stall",
                    "loop",
                    "stalls since the start: " + loop.stalls() + "; the longest turn took "
                            + Formats.duration(loop.longestTurnNs()),
                    "'sky:loop' names the slow work. If none is slow, the host is short of processor time."));
        }
    }

    private static void examineRouter(Loop loop, @Nullable Router router, List<Finding> findings) {
        if (router == null) {
            findings.add(absent("router"));
            return;
        }
        String awaited = loop.call("sky:doctor", router::waitingFor);
        if (!awaited.isEmpty()) {
            findings.add(new Finding("", "router_waiting", "router", "forwarding waits for " + awaited, START_IT));
        }
    }

    private static void examineLinks(@Nullable Links links, List<Finding> findings) {
        if (links == null) {
            findings.add(absent("link"));
            return;
        }
        findings.addAll(links.findings());
        for (LinkInfo link : links.links()) {
            if (link.state() != LinkState.UP) {
                findings.add(new Finding(
                        link.name(),
                        "link_waiting",
                        link.name(),
                        link.status(),
                        "It carries on by itself once that is there; 'sky:swap' moves it to another address."));
            }
        }
    }

    private static Finding absent(String bundle) {
        return new Finding("", "bundle_absent", bundle, notServing(bundle), START_IT);
    }
}
