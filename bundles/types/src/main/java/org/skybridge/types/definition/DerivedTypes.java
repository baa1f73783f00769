package org.skybridge.types.definition;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.skybridge.internal.types.BaseType;
import org.skybridge.internal.types.Field;

/** The types that ROS 2 derives from a service or an action. Their fields are part of the hash. */
final class DerivedTypes {
    private static final String GOAL_ID = "unique_identifier_msgs/msg/UUID goal_id";

    private final DefinitionText source;
    private final List<Definition> types = new ArrayList<>();

    private DerivedTypes(DefinitionText source) {
        this.source = source;
    }

    /** All but the types of the parts that the file itself gives. */
    static List<Definition> of(DefinitionText source, String text) {
        DerivedTypes derived = new DerivedTypes(source);
        if (source.kind().equals("srv")) {
            derived.service("", text);
        } else if (source.kind().equals("action")) {
            derived.action(text);
        }
        return derived.types;
    }

    private void service(String suffix, String text) {
        String request = source.name() + suffix + "_Request";
        String response = source.name() + suffix + "_Response";
        String event = suffix + DefinitionParser.EVENT;
        add(event, "", "service_msgs/msg/ServiceEventInfo info", request + " request 1", response + " response 1");
        add(
                suffix,
                text,
                request + " request_message",
                response + " response_message",
                source.name() + event + " event_message");
    }

    private void action(String text) {
        String name = source.name();
        message("_SendGoal_Request", GOAL_ID, name + "_Goal goal");
        message("_SendGoal_Response", "bool accepted", "builtin_interfaces/msg/Time stamp");
        message("_GetResult_Request", GOAL_ID);
        message("_GetResult_Response", "int8 status", name + "_Result result");
        message("_FeedbackMessage", GOAL_ID, name + "_Feedback feedback");
        service("_SendGoal", "");
        service("_GetResult", "");
        add(
                "",
                text,
                name + "_Goal goal",
                name + "_Result result",
                name + "_Feedback feedback",
                name + "_SendGoal send_goal_service",
                name + "_GetResult get_result_service",
                name + "_FeedbackMessage feedback_message");
    }

    private void message(String suffix, String... members) {
        add(suffix, DefinitionText.withoutKind(String.join("\n", members)) + "\n", members);
    }

    /** A member is its type, its name and, for a bounded sequence, its bound. */
    private void add(String suffix, String text, String... members) {
        List<Field> fields = Stream.of(members)
                .map(member -> member.split(" ", -1))
                .map(words -> {
                    BaseType base = BaseType.BY_KEYWORD.getOrDefault(words[0], BaseType.NESTED);
                    int bound = words.length > 2 ? Integer.parseInt(words[2]) : 0;
                    Field.Shape shape = bound > 0 ? Field.Shape.BOUNDED : Field.Shape.SINGLE;
                    String nested = base == BaseType.NESTED ? words[0] : "";
                    return new Field(words[1], base, nested, 0, shape, bound, null, "", 1);
                })
                .toList();
        types.add(new Definition(source.name() + suffix, source.file(), text, fields, List.of(), 0));
    }
}
