package org.skybridge.translate.program;

import org.jspecify.annotations.Nullable;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.translate.rule.Rule;

/** One step of a program. It appends to the output, or checks the input. False refuses the sample. */
abstract class Step {
    abstract boolean run(Workspace work);

    static boolean runAll(Step[] steps, Workspace work) {
        for (Step step : steps) {
            if (!step.run(work)) {
                return false;
            }
        }
        return true;
    }

    /** Fields that follow each other in both layouts, as one block. */
    static final class Copy extends Step {
        private final Scan scan;
        private final int firstSlot;
        private final int alignment;
        private int lastSlot;
        private int bytes;

        Copy(Scan scan, int slot) {
            this.scan = scan;
            firstSlot = slot;
            lastSlot = slot - 1;
            alignment = scan.field(slot).base().bytes;
            extend(scan, slot);
        }

        /** The padding within a block is the same wherever it lies, if no field needs more alignment than its first. */
        boolean extend(Scan of, int slot) {
            Field field = of.field(slot);
            int size = field.base().bytes;
            if (of != scan || slot != lastSlot + 1 || size > alignment) {
                return false;
            }
            lastSlot = slot;
            bytes = ((bytes + size - 1) & -size) + size * Math.max(1, field.capacity());
            return true;
        }

        @Override
        boolean run(Workspace work) {
            return work.copy(scan.at[firstSlot], alignment, bytes);
        }
    }

    /** One constant value. */
    static final class Put extends Step {
        private final int bytes;
        private final long bits;

        Put(int bytes, long bits) {
            this.bytes = bytes;
            this.bits = bits;
        }

        @Override
        boolean run(Workspace work) {
            return work.write(bytes, bits);
        }
    }

    static final class Repeat extends Step {
        private final int times;
        private final Step[] steps;

        Repeat(int times, Step[] steps) {
            this.times = times;
            this.steps = steps;
        }

        @Override
        boolean run(Workspace work) {
            for (int i = 0; i < times; i++) {
                if (!runAll(steps, work)) {
                    return false;
                }
            }
            return true;
        }
    }

    /** Runs one list of steps if a flag of the input is set, and else another. */
    static final class Choice extends Step {
        private final Scan scan;
        private final int slot;
        private final Step[] ifSet;
        private final Step[] otherwise;

        Choice(Scan scan, int slot, Step[] ifSet, Step[] otherwise) {
            this.scan = scan;
            this.slot = slot;
            this.ifSet = ifSet;
            this.otherwise = otherwise;
        }

        @Override
        boolean run(Workspace work) {
            return runAll(work.read(BaseType.BOOL, scan.at[slot]) != 0 ? ifSet : otherwise, work);
        }
    }

    /** Looks at a field's elements from one on, and refuses the sample if all have listed values; or unless. */
    static final class Guard extends Step {
        private final Scan scan;
        private final int slot;
        private final int first;
        private final long[] values;
        private final boolean unless;
        private final String reason;

        Guard(Scan scan, int slot, int first, Rule.Guard guard, String reason) {
            this.scan = scan;
            this.slot = slot;
            this.first = first;
            this.reason = reason;
            values = Numbers.parse(scan.field(slot).base(), guard.values());
            unless = guard.unless();
        }

        @Override
        boolean run(Workspace work) {
            BaseType base = scan.field(slot).base();
            boolean all = true;
            for (int i = first; all && i < scan.counts[slot]; i++) {
                all = Numbers.indexOf(base, values, work.read(base, scan.at[slot] + i * base.bytes)) >= 0;
            }
            return all == unless || work.refuse(reason);
        }
    }

    /** A field whose count or whose elements change. */
    static final class Items extends Step {
        private final Scan scan;
        private final int slot;
        private final Field target;
        private final Elements elements;
        private final Step @Nullable [] filler;
        private final boolean cuts;
        private final String misfit;

        Items(Scan scan, int slot, Field target, Elements elements, Step @Nullable [] filler, boolean cuts) {
            this.scan = scan;
            this.slot = slot;
            this.target = target;
            this.elements = elements;
            this.filler = filler;
            this.cuts = cuts;
            misfit = "its number of elements does not fit " + target.typeText() + " " + target.name();
        }

        @Override
        boolean run(Workspace work) {
            int given = scan.counts[slot];
            int count = target.capacity() > 0 ? Math.min(given, target.capacity()) : given;
            int missing = target.shape() == Field.Shape.ARRAY ? target.capacity() - count : 0;
            if ((count < given && !cuts) || (missing > 0 && filler == null)) {
                return work.refuse(misfit);
            }
            boolean counted = target.shape() == Field.Shape.BOUNDED || target.shape() == Field.Shape.SEQUENCE;
            boolean good = (!counted || work.write(Integer.BYTES, count)) && elements.run(work, scan.at[slot], count);
            for (int i = 0; good && filler != null && i < missing; i++) {
                good = runAll(filler, work);
            }
            return good;
        }
    }
}
