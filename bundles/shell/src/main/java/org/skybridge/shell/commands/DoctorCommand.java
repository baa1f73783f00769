package org.skybridge.shell.commands;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.stream.Collectors;
import org.skybridge.api.RefusedException;
import org.skybridge.api.health.Finding;
import org.skybridge.api.loop.Loop;
import org.skybridge.api.loop.LoopInfo;
import org.skybridge.internal.core.GatewayFile;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.core.LinkState;
import org.skybridge.internal.core.Links;
import org.skybridge.internal.core.Router;
import org.skybridge.internal.text.Words;
import org.skybridge.shell.format.Formats;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Gathers the reasons why data is not flowing. */
public final class DoctorCommand {
    private static final String START_IT = "Find it with 'lb' and start it; 'scr:list' shows what its components lack.";
    private static final int SHOWN_OF_A_KIND = 5;

    private final Services services;

    DoctorCommand(Services services) {
        this.services = services;
    }

    @Command(name = "doctor", description = "Say why data is not flowing, and what to do")
    public void doctor(@Option(names = "--json", description = Formats.AS_JSON) boolean json) {
        List<Finding> findings = examine();
        if (ListCommands.printedAsJson(json, findings)) {
            return;
        }
        if (findings.isEmpty()) {
            List<LinkInfo> links = services.links().links();
            System.out.println("No problem found. Links up: " + links.size() + ". Sessions: "
                    + links.stream().mapToInt(LinkInfo::sessions).sum() + ".");
        }
        findings.stream()
                .collect(Collectors.groupingBy(
                        finding -> List.of(finding.link(), finding.code()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(DoctorCommand::print);
    }

    /** Prints the first few findings of one kind. One fault can raise a finding for every topic, which would hide the rest. */
    private static void print(List<Finding> ofAKind) {
        int shown = Math.min(ofAKind.size(), SHOWN_OF_A_KIND);
        for (int i = 0; i < shown; i++) {
            Finding finding = ofAKind.get(i);
            String link =
                    finding.link().isEmpty() || finding.link().equals(finding.subject()) ? "" : finding.link() + " ";
            System.out.println(Words.printable(
                    "[" + finding.code() + "] " + (link + finding.subject()).strip() + ": " + finding.problem()));
            if (i + 1 == shown || !ofAKind.get(i + 1).advice().equals(finding.advice())) {
                System.out.println("    " + Words.printable(finding.advice()));
            }
        }
        if (ofAKind.size() > SHOWN_OF_A_KIND) {
            System.out.println(
                    "... and " + (ofAKind.size() - SHOWN_OF_A_KIND) + " more of this kind; --json lists all");
        }
    }

    List<Finding> examine() {
        List<Finding> findings = new ArrayList<>();
        GatewayFile file = services.file;
        String problem = file == null ? "" : file.problem();
        for (String error : problem.lines().toList()) {
            findings.add(new Finding(
                    "",
                    "file_not_applied",
                    "gateway file",
                    error,
                    "Correct the file and save it. The earlier set-up is still running."));
        }
        Loop loop = services.loop;
        if (loop == null) {
            findings.add(absent("scheduler"));
            return findings;
        }
        examineLoop(loop.info(), findings);
        try {
            examineRouter(loop, findings);
            examineLinks(findings);
        } catch (RefusedException e) {
            findings.add(new Finding(
                    "", "loop_stuck", "loop", String.valueOf(e.getMessage()), "The log names the work that holds it."));
        }
        return findings;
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

    private void examineRouter(Loop loop, List<Finding> findings) {
        Router router = services.router;
        if (router == null) {
            findings.add(absent("router"));
            return;
        }
        String awaited = loop.call("sky:doctor", router::waitingFor);
        if (!awaited.isEmpty()) {
            findings.add(new Finding("", "router_waiting", "router", "forwarding waits for " + awaited, START_IT));
        }
    }

    private void examineLinks(List<Finding> findings) {
        Links links = services.links;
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
        return new Finding("", "bundle_absent", bundle, Services.absent(bundle), START_IT);
    }
}
