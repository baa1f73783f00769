package org.skybridge.translate.route;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.skybridge.api.registry.TopicId;
import org.skybridge.api.route.Transform;
import org.skybridge.api.route.Transform.Conversion;
import org.skybridge.api.route.Transform.Converter;
import org.skybridge.api.route.Transform.End;
import org.skybridge.api.topic.HashMatch;
import org.skybridge.api.topic.Topic;
import org.skybridge.internal.text.Words;
import org.skybridge.internal.types.Layout;
import org.skybridge.internal.types.Versions;
import org.skybridge.translate.compile.Translation;
import org.skybridge.translate.compile.TranslationTable;
import org.skybridge.translate.device.DeviceLayouts;
import org.skybridge.translate.device.Identity;
import org.skybridge.translate.device.Identity.Certainty;

/**
 * Works out the routes of one crossing. One end has a single layout: a device, a publisher or a server. The other end,
 * if it is a network, gets a form of the topic for each layout that may be there.
 */
final class Planner {
    private final TranslationTable table;
    private final Function<End, @Nullable DeviceLayouts> devices;
    private final Transform.Crossing crossing;
    private final End from;
    private final End to;
    private final String type;
    private final Mismatches mismatches;

    Planner(
            TranslationTable table,
            Function<End, @Nullable DeviceLayouts> devices,
            Transform.Crossing crossing,
            Consumer<String> log) {
        this.table = table;
        this.devices = devices;
        this.crossing = crossing;
        from = crossing.from();
        to = crossing.to();
        type = from.topic().type().isEmpty() ? to.topic().type() : from.topic().type();
        mismatches = new Mismatches(crossing, table, log);
    }

    @Nullable
    List<Conversion> plan(Transform.Findings findings) {
        boolean withinDevice =
                isDevice(from) && from.link().equals(to.link()) && Objects.equals(from.device(), to.device());
        if (withinDevice || table.library.known("", type).isEmpty() || !(mayDiffer(from) || mayDiffer(to))) {
            return null;
        }
        if (isLocal(to) && !isDevice(from)) {
            return null;
        }
        List<Conversion> conversions = crossing.calls() || isDevice(to) ? into(identify(to)) : outOf(identify(from));
        mismatches.raise(findings);
        return conversions;
    }

    /** Whether anything says that this end is not built like the first of the nodes' folders. */
    private boolean mayDiffer(End end) {
        boolean hasOwn = table.rules.typesOf(end.topic().name(), type).stream()
                .anyMatch(name -> !table.library.ofLink(end.link(), name).isEmpty());
        if (hasOwn || !isDevice(end)) {
            return hasOwn;
        }
        DeviceLayouts device = devices.apply(end);
        Layout layout = identify(end).layout();
        // A reader's forms must not change with the firmware's answer, which would cost the commands that wait for it.
        return layout == null
                || (end.equals(to) && device != null && device.canBeAsked())
                || table.distinct(table.library.ofNodes(type)).size() > 1
                || table.library.ofNodes(type).stream().noneMatch(own -> table.same(own, layout));
    }

    private Identity identify(End end) {
        DeviceLayouts device = devices.apply(end);
        if (device != null) {
            return device.identify(end.topic());
        }
        String hash = end.topic().hash();
        if (!hash.isEmpty()) {
            List<Layout> known = table.library.known(end.link(), type);
            return known.stream()
                    .filter(layout -> layout.hash().equals(hash)
                            || (crossing.calls()
                                    && TranslationTable.isService(layout)
                                    && TranslationTable.part(layout, 0).hash().equals(hash)))
                    .findFirst()
                    .map(layout -> Identity.of(Certainty.KNOWN, List.of(layout)))
                    .orElse(Identity.other(known, Words.printable(hash)));
        }
        // As in uORB, an application's topic has no version in its name.
        UnaryOperator<List<Layout>> named = layouts -> table.distinct(layouts.stream()
                .filter(layout ->
                        isLocal(end) || Versions.allow(layout, end.topic().name()))
                .toList());
        return Identity.among(
                named.apply(table.library.ofLink(end.link(), type)),
                named.apply(table.library.ofNodes(type)),
                Identity.other(List.of(), "version " + Versions.of(end.topic().name())));
    }

    /** The routes to a device's reader, or to a server. */
    private List<Conversion> into(Identity target) {
        boolean waits = target.pending() && target.certainty() != Certainty.OTHER;
        Layout layout = waits ? target.layouts().get(0) : target.layout();
        if (layout == null) {
            mismatches.unidentified(to, target);
            // An application encodes with the nodes' definition, whatever version the name has.
            List<Layout> wrong = isLocal(from) ? table.library.known(to.link(), type) : target.layouts();
            Converter guard = target.certainty() == Certainty.AMBIGUOUS
                    ? new Translation.Refusal("the reader's layout is not known")
                    : BySize.refusing(wrong, "the reader has another layout, whose definition is not known");
            return List.of(new Conversion(
                    Form.withHash(from.topic(), "", HashMatch.ANY),
                    Form.withHash(to.topic(), to.topic().hash(), HashMatch.ANY),
                    guard));
        }
        Topic read = Form.topic(to.topic(), layout, HashMatch.ANY);
        List<Conversion> conversions = new ArrayList<>();
        if (from.device() != null) {
            conversions.add(fromDeclared(read, layout, waits));
        } else {
            List<Form> forms = withOwn(Form.on(from, layout, table), layout);
            for (Form form : forms) {
                // Only a size tells apart the peers that announce no hash.
                Stream<Form> alike =
                        forms.stream().filter(other -> form.takesHashless() && other.collidesWith(form.topic()));
                List<Layout> sent =
                        Stream.concat(Stream.of(form), alike).map(Form::layout).toList();
                conversions.add(conversion(form.topic(), sent, read, layout, waits));
            }
        }
        return conversions;
    }

    /** Adds the reader's own form, for those peers that no other form takes. */
    private List<Form> withOwn(List<Form> forms, Layout layout) {
        Topic own = Form.topic(from.topic(), layout, HashMatch.SAME_OR_NONE);
        List<Form> colliding =
                forms.stream().filter(form -> form.collidesWith(own)).toList();
        if (colliding.stream().anyMatch(form -> form.topic().hash().equals(own.hash()))) {
            return forms;
        }
        Form added = new Form(colliding.isEmpty() ? own : Form.topic(own, layout, HashMatch.SAME), layout);
        return Stream.concat(forms.stream(), Stream.of(added)).toList();
    }

    /** From an application or another device, whose topic has one name. */
    private Conversion fromDeclared(Topic read, Layout layout, boolean waits) {
        Topic written = Form.topic(from.topic(), layout, HashMatch.ANY);
        if (isLocal(from)) {
            List<Layout> sent = Stream.concat(table.library.ofNodes(type).stream(), Stream.of(layout))
                    .toList();
            return conversion(written, sent, read, layout, waits);
        }
        Identity source = identify(from);
        if (source.pending()) {
            return new Conversion(written, read, waitFor(from));
        }
        if (source.layout() == null) {
            mismatches.unidentified(from, source);
            return new Conversion(written, read, new Translation.Refusal("the sender's layout is not known"));
        }
        return conversion(written, source.layouts(), read, layout, waits);
    }

    /** The sender most likely has the first of the layouts. */
    private Conversion conversion(Topic written, List<Layout> sent, Topic read, Layout layout, boolean waits) {
        if (waits) {
            return new Conversion(written, read, waitFor(to));
        }
        List<Translation> translations =
                sent.stream().map(each -> table.get(each, layout, true)).toList();
        Translation first = translations.get(0);
        mismatches.add(first);
        return new Conversion(written, read, BySize.of(translations), first.replies());
    }

    private Converter waitFor(End end) {
        return Objects.requireNonNull(devices.apply(end)).waitingFor(type);
    }

    /** The routes from a writer or a publisher, to a network or an application. */
    private @Nullable List<Conversion> outOf(Identity source) {
        Layout layout = source.layout();
        String announced = from.topic().hash();
        HashMatch publishers =
                from.device() != null ? HashMatch.ANY : announced.isEmpty() ? HashMatch.NONE : HashMatch.SAME;
        if (layout == null) {
            if (source.pending() && source.certainty() == Certainty.AMBIGUOUS) {
                return List.of();
            }
            mismatches.unidentified(from, source);
            Topic written = Form.withHash(from.topic(), announced, publishers);
            // A command of an unknown layout is only for those who announce the same.
            boolean guarded = crossing.command() && !announced.isEmpty();
            Converter converter = crossing.command() && source.certainty() == Certainty.AMBIGUOUS
                    ? new Translation.Refusal("the sender's layout is not known")
                    : Converter.UNCHANGED;
            return List.of(new Conversion(
                    written,
                    Form.withHash(to.topic(), announced, guarded ? HashMatch.SAME : HashMatch.ANY),
                    converter));
        }
        Topic written = Form.topic(from.topic(), layout, publishers);
        return isLocal(to) ? List.of(toApplication(written, layout)) : toNetwork(written, layout);
    }

    private Conversion toApplication(Topic written, Layout layout) {
        Converter converter = table.library.ofNodes(type).stream()
                .filter(wanted -> Versions.allow(wanted, from.topic().name()))
                .limit(1)
                .map(wanted -> table.get(layout, wanted, false))
                .filter(Translation::converts)
                .map(Translation::converter)
                .findFirst()
                .orElse(Converter.UNCHANGED);
        return new Conversion(written, to.topic(), converter);
    }

    private List<Conversion> toNetwork(Topic written, Layout layout) {
        Topic own = Form.topic(to.topic(), layout, HashMatch.ANY);
        List<Conversion> conversions = new ArrayList<>();
        boolean ownHashTaken = false;
        boolean hashlessTaken = false;
        boolean shared = crossing.command();
        List<Form> forms = Form.on(to, layout, table);
        for (Form form : forms) {
            Translation translation = table.get(layout, form.layout(), crossing.command());
            boolean collides = form.collidesWith(own);
            mismatches.add(translation);
            // What cannot be converted passes as it is, unless it is a command: then it is counted as dropped.
            if (translation.converts() ? !(collides && translation.isUnchanged()) : crossing.command()) {
                conversions.add(new Conversion(written, form.topic(), translation.converter()));
                ownHashTaken |= collides && form.topic().hash().equals(own.hash());
                hashlessTaken |= collides && form.takesHashless();
                shared |= collides;
            }
            // Where a device may have several layouts, one that announces none gets no command.
            hashlessTaken |= collides && crossing.command() && !form.takesHashless();
        }
        // A command keeps no second name, under which another gateway might deliver it again.
        boolean renamed =
                crossing.command() && !forms.isEmpty() && forms.stream().noneMatch(form -> form.collidesWith(own));
        if (!ownHashTaken && !renamed) {
            HashMatch match = hashlessTaken ? HashMatch.SAME : shared ? HashMatch.SAME_OR_NONE : HashMatch.ANY;
            conversions.add(new Conversion(written, Form.topic(own, layout, match), Converter.UNCHANGED));
        }
        return conversions;
    }

    private static boolean isLocal(End end) {
        return end.link().equals(TopicId.LOCAL);
    }

    private static boolean isDevice(End end) {
        return end.device() != null && !isLocal(end);
    }
}
