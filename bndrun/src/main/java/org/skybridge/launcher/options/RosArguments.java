package org.skybridge.launcher.options;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.skybridge.launcher.process.Failure;

/**
 * A command line, with ROS 2's part taken out: from each {@code --ros-args} to the next {@code --}, or to the end.
 *
 * @param remaps the remapping rules that apply to the devices, not yet checked
 * @param unused what is meant for the process as a ROS node, such as its name, parameters and log level
 */
record RosArguments(List<String> others, List<String> remaps, List<String> unused) {
    static RosArguments split(List<String> args) {
        RosArguments parts = new RosArguments(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        boolean inside = false;
        for (Iterator<String> words = args.iterator(); words.hasNext(); ) {
            String word = words.next();
            if (word.equals("--ros-args") || (inside && word.equals("--"))) {
                inside = !word.equals("--");
            } else if (inside && (word.equals("-r") || word.equals("--remap"))) {
                parts.addRule(word, words.hasNext() ? words.next() : "");
            } else if (inside) {
                parts.unused.add(word);
            } else if (word.matches("__\\w+:=.*")) {
                // ROS 2 still takes these with no --ros-args before them.
                parts.addRule("-r", word);
            } else {
                parts.others.add(word);
            }
        }
        return parts;
    }

    /** A launch file gives its {@code name} as {@code __node}. As a rule, that would merge all the devices' nodes. */
    private void addRule(String flag, String rule) {
        if (!rule.matches("[!-~&&[^;]]+:=[!-~&&[^;]]+")) {
            throw Failure.usage(flag + " needs a rule of the form from:=to, not '" + rule + "'");
        }
        if (rule.matches("(__(?!ns:=)\\w+|~[^:]*):=.*|__ns:=/")) {
            unused.add(flag + " " + rule);
        } else {
            remaps.add(rule);
        }
    }

    /** Says what each {@code __ns} moves, since the micro-ROS agent moves nothing. */
    List<String> notices() {
        return remaps.stream()
                .filter(rule -> rule.startsWith("__ns:="))
                .limit(1)
                .map(rule -> rule + " moves the devices' topics, services and nodes: /cmd_vel becomes "
                        + rule.substring("__ns:=".length()) + "/cmd_vel")
                .toList();
    }
}
