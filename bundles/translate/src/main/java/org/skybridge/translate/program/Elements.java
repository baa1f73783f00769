package org.skybridge.translate.program;

import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;
import org.skybridge.translate.rule.Rule;

/** Converts the elements of one field. */
public abstract class Elements {
    Elements() {}

    /** Appends as many as lie in the input from {@code at} on. The scan has seen that they are there. */
    abstract boolean run(Workspace work, int at, int count);

    /** Numbers or flags that keep their type. */
    static Elements unchanged(int bytes) {
        return new Elements() {
            @Override
            boolean run(Workspace work, int at, int count) {
                // An empty sequence has no alignment.
                return count == 0 || work.copy(at, bytes, bytes * count);
            }
        };
    }

    /** Refused if a value of the rule does not fit its field. */
    public static Elements numbers(BaseType from, Field to, Rule.Copy rule) {
        return new NumberMap(from, to, rule);
    }

    public static Elements texts(Field target) {
        String tooLong = "its text is too long for " + target.typeText() + " " + target.name();
        int unitBytes = Scan.unitBytes(target.base());
        // Only a string's count includes a final NUL.
        int most = target.textBound() == 0 ? Integer.MAX_VALUE : target.textBound() + (unitBytes == 1 ? 1 : 0);
        return new Elements() {
            @Override
            boolean run(Workspace work, int at, int count) {
                work.position = at;
                for (int i = 0; i < count; i++) {
                    int units = Scan.skipText(work, target.base());
                    int bytes = Integer.BYTES + units * unitBytes;
                    if (units > most
                            ? !work.refuse(tooLong)
                            : !work.copy(work.position - bytes, Integer.BYTES, bytes)) {
                        return false;
                    }
                }
                return true;
            }
        };
    }

    public static Elements messages(StepList each) {
        Step[] steps = each.steps();
        Scan scan = each.scan;
        return new Elements() {
            @Override
            boolean run(Workspace work, int at, int count) {
                int next = at;
                for (int i = 0; i < count; i++) {
                    work.position = next;
                    boolean found = scan.run(work);
                    next = work.position;
                    if (!found || !Step.runAll(steps, work)) {
                        return false;
                    }
                }
                return true;
            }
        };
    }
}
