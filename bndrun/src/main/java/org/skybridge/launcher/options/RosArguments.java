package org.skybridge.launcher.options;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.skybridge.launcher.process.Failure;

/**
 * A command line, with ROS 2's part taken out: from each {@code --ros-args} to the next {@code --}, or to the end.
 *
 * @param remaps the remapping rules in that part, not yet checked
 */
record RosArguments(List<String> others, List<String> remaps) {
    static RosArguments split(List<String> args) {
        List<String> others = new ArrayList<>();
        List<String> remaps = new ArrayList<>();
        boolean inside = false;
        for (Iterator<String> words = args.iterator(); words.hasNext(); ) {
            String word = words.next();
            if (word.equals("--ros-args") || (inside && word.equals("--"))) {
                inside = !word.equals("--");
            } else if (!inside) {
                others.add(word);
            } else if (word.equals("-r") || word.equals("--remap")) {
                remaps.add(rule(word, words.hasNext() ? words.next() : ""));
            } else {
                throw Failure.usage(
                        word + " is not supported after --ros-args; only -r and --remap are, and -- ends them");
            }
        }
        return new RosArguments(others, remaps);
    }

    private static String rule(String flag, String rule) {
        if (!rule.matches("[!-~&&[^;]]+:=[!-~&&[^;]]+")) {
            throw Failure.usage(flag + " needs a rule of the form from:=to, not '" + rule + "'");
        }
        return rule;
    }
}
