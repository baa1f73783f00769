package org.skybridge.translate.route;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.skybridge.api.route.Transform;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Versions;
import org.skybridge.translate.compile.Differences;
import org.skybridge.translate.compile.Translation;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.device.Identity;

/** Tells the user of the layouts that differ in one crossing: in the log if they convert, and else in a finding. */
final class Mismatches {

    private static final String CODE = "layout_mismatch";

    private final Transform.Crossing crossing;
    private final TranslationTable table;
    private final Consumer<String> log;
    private final Set<String> problems = new LinkedHashSet<>();
    private String advice = "";

    Mismatches(Transform.Crossing crossing, TranslationTable table, Consumer<String> log) {
        this.log = log;
        this.crossing = crossing;
        this.table = table;
    }

    void add(Translation translation) {
        String line = crossing.from().link() + " to " + crossing.to().link() + ": converting "
                + translation.from().file() + " to " + translation.to().file();
        if (!translation.converts()) {
            refused(translation);
        } else if (!translation.isUnchanged()) {
            log.accept(Words.printable(line));
        }
    }

    private void refused(Translation translation) {
        problems.add("it is not converted from " + describe(translation.from()) + " to " + describe(translation.to())
                + ". The second differs thus: "
                + Differences.brief(Differences.between(translation.from(), translation.to()), "; ")
                + ". It needs a rule, since " + translation.converter().refusal());
        advice = "Build both sides with the same definitions, or add a rule for that field in a file under 'translate'."
                + " 'skybridge types diff' shows what is still missing.";
    }

    /** An end whose layout is none that is known, or may be several. */
    void unidentified(Transform.End end, Identity identity) {
        String owner = end.device() == null ? "a peer on " + end.link() : "the device";
        if (identity.certainty() == Identity.Certainty.AMBIGUOUS) {
            problems.add(owner + " does not show which layout it has: " + describe(identity.layouts(), " or "));
            advice = "Under 'types' of the link " + end.link()
                    + ", or with --device-types, name only the folder that it was built with.";
        } else {
            List<Layout> known =
                    table.distinct(table.library.known(end.link(), end.topic().type()));
            problems.add(owner + " has another layout (" + identity.evidence() + ") than " + describe(known, " and "));
            advice = "Name the definitions that it was built with, under 'types' of the link " + end.link()
                    + " or with --device-types. The gateway then converts, or names the fields that differ.";
        }
    }

    void raise(Transform.Findings findings) {
        if (!problems.isEmpty()) {
            String name = (crossing.to().device() != null ? crossing.to() : crossing.from())
                    .topic()
                    .name();
            String outcome = crossing.command()
                    ? ". Nodes built with the wrong layout do not reach "
                            + crossing.to().link()
                    : ". It passes unchanged to " + crossing.to().link()
                            + ", where a node may misread it or get nothing";
            findings.raise(CODE, name + ": " + String.join("; ", problems) + outcome, advice);
        }
    }

    private String describe(List<Layout> layouts, String separator) {
        return layouts.stream().map(this::describe).collect(Collectors.joining(separator));
    }

    private String describe(Layout layout) {
        List<String> facts = new ArrayList<>();
        if (Versions.areNamed(layout) && !TranslationTable.isService(layout)) {
            facts.add("version " + layout.version());
        }
        facts.add(layout.fixedSize() == 0 ? "variable size" : layout.fixedSize() + " bytes");
        if (layout.name().startsWith(Versions.PX4 + "msg/")) {
            facts.add("PX4 hash %08x".formatted(table.px4Hash(layout)));
        }
        return layout.file() + " (" + String.join(", ", facts) + ")";
    }
}
