package org.skybridge.translate.compile;

import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.RefusedException;
import org.skybridge.api.route.Transform;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.internal.types.Layout;
import org.skybridge.translate.program.Elements;
import org.skybridge.translate.program.Program;
import org.skybridge.translate.program.Scan;
import org.skybridge.translate.program.StepList;
import org.skybridge.translate.rule.Rule;
import org.skybridge.translate.rule.RuleSet;

/**
 * Compiles one ordered pair of layouts. A field converts by its name if no value can change its meaning on the way.
 * Anything else needs a rule, and is a problem without one.
 */
final class PairCompiler {
    private static final int MAX_FIELDS = 65_536;

    private final RuleSet rules;
    private final boolean command;
    private final Set<String> problems = new LinkedHashSet<>();

    /** Whether the program does more than copy, so that even equal layouts need it. */
    private boolean changes;

    private int fields;

    private PairCompiler(RuleSet rules, boolean command) {
        this.rules = rules;
        this.command = command;
    }

    /**
     * @param command whether every field counts, so that none may be lost without a rule
     * @throws RefusedException if a user's rule does not fit these layouts
     */
    static Translation compile(Layout from, Layout to, RuleSet rules, boolean command) {
        PairCompiler compiler = new PairCompiler(rules, command);
        StepList steps;
        try {
            steps = new StepList(new Scan(from));
        } catch (RefusedException e) {
            return Translation.refused(from, to, List.of(String.valueOf(e.getMessage())));
        }
        compiler.new Message(from, to, "", "").write(steps);
        if (!compiler.problems.isEmpty()) {
            return Translation.refused(from, to, List.copyOf(compiler.problems));
        }
        boolean unchanged = !compiler.changes && from.hash().equals(to.hash());
        return Translation.of(from, to, unchanged ? Transform.Converter.UNCHANGED : new Program(from, steps));
    }

    /** One message within the pair. */
    private final class Message {
        private final Layout from;
        private final Layout to;

        /** What goes before a field's name: in the scan of the source, and in a problem. */
        private final String scanned;

        private final String shown;
        private final Map<String, Field> sources;
        private final List<Rule> own;
        private final Set<String> used = new HashSet<>();

        Message(Layout from, Layout to, String scanned, String shown) {
            this.from = from;
            this.to = to;
            this.scanned = scanned;
            this.shown = shown;
            sources = Differences.fieldsOf(from);
            own = rules.between(from, to, command);
        }

        void write(StepList steps) {
            fields += to.fields().size();
            if (fields > MAX_FIELDS) {
                problems.add("it has more than " + MAX_FIELDS + " fields, nested ones included");
                return;
            }
            for (Rule rule : own) {
                if (rule.action() instanceof Rule.Guard guard && sources.containsKey(rule.field())) {
                    guard(steps, rule, guard, 0);
                }
            }
            if (to.fields().isEmpty()) {
                steps.placeholder();
            }
            to.fields().forEach(target -> field(steps, target));
            for (Field source : from.fields()) {
                if (!used.contains(source.name()) && !mayLose(steps, source, 0)) {
                    problems.add(shown + source.name() + " would be lost");
                }
            }
            for (Differences.ChangedConstant change : Differences.constants(from, to)) {
                if (own.stream()
                        .noneMatch(rule -> rule.action() instanceof Rule.Constants known
                                && (known.covers(change.before().name())
                                        || known.covers(change.after().name())))) {
                    problems.add("a meaning may have changed: " + change.text());
                }
            }
        }

        /** Where the source has the field too, only a rule that is about this very change replaces the plain copy. */
        private void field(StepList steps, Field target) {
            Field same = sources.get(target.name());
            Rule rule = first(target.name(), candidate -> {
                        if (candidate.action() instanceof Rule.Copy copy) {
                            return sources.containsKey(copy.source())
                                    && (copy.onlyIf().isEmpty() || sources.containsKey(copy.onlyIf()))
                                    && (same == null
                                            || copy.source().equals(target.name())
                                            || candidate.hasConditions());
                        }
                        return same == null
                                && (candidate.action() instanceof Rule.Default
                                        || candidate.action() instanceof Rule.Refuse);
                    })
                    .orElse(null);
            if (rule != null) {
                apply(rule, () -> byRule(steps, target, rule.action()));
            } else if (same != null && Differences.unitsDiffer(same, target)) {
                used.add(same.name());
                problems.add(shown + target.name() + " is in " + target.unit() + ", not " + same.unit());
            } else if (same != null) {
                copy(steps, same, target, null);
            } else if (!command && target.initial() != null) {
                steps.constant(to, target, null);
            } else {
                problems.add(shown + target.name() + " has no source");
            }
        }

        private void byRule(StepList steps, Field target, Rule.Action action) {
            if (action instanceof Rule.Default value) {
                steps.constant(to, target, valueOf(value));
            } else if (action instanceof Rule.Refuse refuse) {
                problems.add(shown + target.name() + " has no source: " + refuse.reason());
            } else if (action instanceof Rule.Copy copy) {
                Field source = Objects.requireNonNull(sources.get(copy.source()));
                changes |= copy.changesValues()
                        || !copy.onlyIf().isEmpty()
                        || !source.name().equals(target.name());
                if (copy.onlyIf().isEmpty()) {
                    copy(steps, source, target, copy);
                } else {
                    copyIf(steps, source, target, copy);
                }
            }
        }

        private void copyIf(StepList steps, Field source, Field target, Rule.Copy rule) {
            if (!Objects.requireNonNull(sources.get(rule.onlyIf())).typeText().equals("bool")) {
                throw new RefusedException("'only_if' takes a bool");
            }
            used.add(rule.onlyIf());
            StepList ifSet = new StepList(steps.scan);
            StepList otherwise = new StepList(steps.scan);
            copy(ifSet, source, target, rule);
            otherwise.constant(to, target, "nan");
            steps.choose(steps.scan.slot(scanned + rule.onlyIf()), ifSet, otherwise);
        }

        private void copy(StepList steps, Field source, Field target, Rule.@Nullable Copy rule) {
            used.add(source.name());
            boolean single = target.shape() == Field.Shape.SINGLE;
            if (single != (source.shape() == Field.Shape.SINGLE) || !isKindOf(source.base(), target.base(), rule)) {
                problems.add(shown + target.name() + " is " + target.typeText() + ", not " + source.typeText());
                return;
            }
            if (single && target.base() == BaseType.NESTED) {
                nested(source, target, scanned + source.name() + ".").write(steps);
                return;
            }
            int slot = steps.scan.slot(scanned + source.name());
            Elements elements = elements(steps.scan, slot, source, target, rule);
            boolean arrays = source.shape() == Field.Shape.ARRAY && target.shape() == Field.Shape.ARRAY;
            if (elements == null && (single || (arrays && source.capacity() == target.capacity()))) {
                steps.copy(slot);
                return;
            }
            StepList filler = filler(steps.scan, target);
            boolean cuts = source.shape() == Field.Shape.ARRAY
                    && target.capacity() > 0
                    && source.capacity() > target.capacity();
            if (cuts
                    ? !mayLose(steps, source, target.capacity())
                    : arrays && source.capacity() < target.capacity() && filler == null) {
                problems.add(
                        shown + target.name() + " has " + target.capacity() + " elements, not " + source.capacity());
            }
            steps.items(slot, target, elements, filler, cuts);
        }

        /** Null for numbers that stay as they are. */
        private @Nullable Elements elements(Scan scan, int slot, Field source, Field target, Rule.@Nullable Copy rule) {
            if (target.base() == BaseType.NESTED) {
                StepList each = new StepList(scan.element(slot));
                nested(source, target, "").write(each);
                return Elements.messages(each);
            }
            if (target.base().isText()) {
                return Elements.texts(target);
            }
            Rule.Copy change = rule == null ? Rule.Copy.of(source.name(), Rule.Scale.ONE) : rule;
            return source.base() == target.base() && !change.changesValues()
                    ? null
                    : Elements.numbers(source.base(), target, change);
        }

        private Message nested(Field source, Field target, String inScan) {
            return new Message(from.typeOf(source), to.typeOf(target), inScan, shown + target.name() + ".");
        }

        private @Nullable StepList filler(Scan scan, Field target) {
            Rule rule = first(target.name(), any -> any.action() instanceof Rule.Default)
                    .orElse(null);
            if (rule == null || target.shape() != Field.Shape.ARRAY) {
                return null;
            }
            StepList filler = new StepList(scan);
            apply(rule, () -> filler.element(to, target, valueOf((Rule.Default) rule.action())));
            return filler;
        }

        /** Whether a field may be lost from one of its elements on. It adds the guard of the rule that allows it. */
        private boolean mayLose(StepList steps, Field source, int firstElement) {
            Rule rule = first(source.name(), any -> any.action() instanceof Rule.Drop)
                    .orElse(null);
            if (command && rule != null && rule.action() instanceof Rule.Drop drop && drop.guard() != null) {
                guard(steps, rule, drop.guard(), firstElement);
            }
            return !command || rule != null;
        }

        private void guard(StepList steps, Rule rule, Rule.Guard guard, int firstElement) {
            changes = true;
            String reason = "its " + shown + rule.field() + (guard.unless() ? " is not " : " is ")
                    + String.join(" or ", guard.values()) + ", which the other layout cannot stand for (" + rule.place()
                    + ")";
            apply(rule, () -> {
                if (Objects.requireNonNull(sources.get(rule.field())).base().bytes == 0) {
                    throw new RefusedException("only numbers and flags can refuse a sample");
                }
                steps.guard(steps.scan.slot(scanned + rule.field()), firstElement, guard, reason);
            });
        }

        private Optional<Rule> first(String field, Predicate<Rule> holds) {
            return own.stream()
                    .filter(rule -> rule.field().equals(field))
                    .filter(holds)
                    .findFirst();
        }
    }

    /** A user can mend a rule of their own. One that we ship may meet a definition that it was not written for. */
    private void apply(Rule rule, Runnable work) {
        try {
            work.run();
        } catch (RefusedException e) {
            String problem = rule.place() + ": for " + rule.field() + ", " + e.getMessage();
            if (!RuleSet.isShipped(rule)) {
                throw new RefusedException(problem, e);
            }
            problems.add(problem);
        }
    }

    private static @Nullable String valueOf(Rule.Default value) {
        return value.value().equalsIgnoreCase(Rule.Default.EMPTY) ? null : value.value();
    }

    /** A whole number that becomes a real one has most often changed its unit too, so that takes a rule. */
    private static boolean isKindOf(BaseType from, BaseType to, Rule.@Nullable Copy rule) {
        if (from.bytes == 0 || to.bytes == 0) {
            return from == to && (rule == null || !rule.changesValues());
        }
        return rule != null
                || from == to
                || (from.isInteger() && to.isInteger())
                || (from == BaseType.FLOAT32 && to == BaseType.FLOAT64);
    }
}
