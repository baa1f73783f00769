package org.skybridge.shell.commands;

import java.util.List;
import org.skybridge.api.health.Finding;
import org.skybridge.internal.core.Doctor;
import org.skybridge.internal.core.LinkInfo;
import org.skybridge.internal.text.Words;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints the reasons why data is not flowing. */
public final class DoctorCommand {
    private static final int SHOWN_OF_A_KIND = 5;

    private final Services services;

    DoctorCommand(Services services) {
        this.services = services;
    }

    @Command(name = "doctor", description = "Say why data is not flowing, and what to do")
    public void doctor(@Option(names = "--json", description = ListCommands.AS_JSON) boolean json) {
        List<Finding> findings = examine();
        if (ListCommands.printedAsJson(json, findings)) {
            return;
        }
        if (findings.isEmpty()) {
            List<LinkInfo> links = services.links().links();
            System.out.println("No problem found. Links up: " + links.size() + ". Sessions: "
                    + links.stream().mapToInt(LinkInfo::sessions).sum() + ".");
        }
        Doctor.byKind(findings).forEach(DoctorCommand::print);
    }

    /** Prints the first few findings of one kind. */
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
        return Doctor.examine(services.loop, services.file, services.router, services.links, services.findingSources);
    }
}
