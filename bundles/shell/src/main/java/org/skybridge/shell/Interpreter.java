package org.skybridge.shell;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;
import org.skybridge.api.RefusedException;
import org.skybridge.api.Words;

/** Runs requests in Gogo, each in a session of its own, so that nothing of a command outlasts it but its variables. */
final class Interpreter {
    private static final int REMEMBERED_PROMPTS = 16;
    private static final String ARGUMENT = "__word";
    /** Where Gogo leaves the failure of any stage of a pipe but the last. */
    private static final String PIPE_FAILURE = "pipe-exception";

    private final CommandProcessor processor;
    private final Services services;
    private final Map<String, Map<String, Object>> variables = new LinkedHashMap<>();

    Interpreter(CommandProcessor processor, Services services) {
        this.processor = processor;
        this.services = services;
    }

    CommandSession open(Reply reply, Caller caller) {
        CommandSession session = processor.createSession(InputStream.nullInputStream(), reply.out(), reply.err());
        session.put("SCOPE", "gogo:felix:*");
        session.put(Caller.VARIABLE, caller);
        return session;
    }

    void answer(Request request, CommandSession session, Reply reply) throws IOException {
        Line line = new Line(List.of(), "");
        try {
            if (request.kind() == Request.COMPLETE) {
                reply.print(String.join("\n", Completions.after(request.words(), Help.commandsOf(session), services)));
                reply.end(0);
                return;
            }
            line = request.kind() == Request.LINE
                    ? Line.parse(String.join(" ", request.words()))
                    : new Line(request.words(), "");
            recall(request.prompt(), session);
            int status = run(line, session, reply);
            remember(request.prompt(), session);
            reply.end(status);
        } catch (Exception e) {
            reply.fail(explain(e, line, session));
        }
    }

    private static int run(Line line, CommandSession session, Reply reply) throws Exception {
        List<String> words = line.words();
        Optional<Method> own = ownCommand(line);
        if (own.isPresent()) {
            if (words.contains("--help") || words.contains("-h")) {
                reply.print(Help.explanation(own.get()));
                return 0;
            }
            refuseUnknownOptions(words, own.get());
        }
        StringBuilder source = new StringBuilder();
        for (int i = 0; i < words.size(); i++) {
            session.put(ARGUMENT + i, words.get(i));
            // Gogo looks a command up by a bare word only.
            source.append(i == 0 && words.get(0).matches("[\\w:.-]+") ? words.get(0) : "$" + ARGUMENT + i)
                    .append(' ');
        }
        Object result = session.execute(source.append(line.rest()));
        boolean piped = line.rest().contains("|");
        if (result != null && !(piped && result instanceof Boolean)) {
            reply.print(session.format(result, Converter.INSPECT).toString().stripTrailing() + "\n");
        }
        // Felix's commands report a failure by writing to standard error, and grep by its result.
        boolean failed = session.get(PIPE_FAILURE) != null
                || (own.isEmpty() && reply.complained())
                || (piped && Boolean.FALSE.equals(result));
        return failed ? 1 : 0;
    }

    private static Optional<Method> ownCommand(Line line) {
        return line.words().stream().findFirst().flatMap(Help::find);
    }

    /** Gogo would take a misspelt option for a topic. */
    private static void refuseUnknownOptions(List<String> words, Method command) {
        Set<String> options = Help.options(command).keySet();
        for (String word : words) {
            if (word.matches("--?[A-Za-z].*") && !options.contains(word)) {
                throw new RefusedException(Words.unknown("option", word, options));
            }
        }
    }

    private static String explain(Exception e, Line line, CommandSession session) {
        String message = String.valueOf(e.getMessage());
        String notFound = "Command not found: ";
        if (message.startsWith(notFound)) {
            List<String> commands = Completions.commandNames(Help.commandsOf(session));
            return Words.unknown("command", message.substring(notFound.length()).replace("*:", ""), commands);
        }
        if (message.startsWith("Cannot coerce")) {
            return ownCommand(line)
                    .map(command -> "usage: " + Help.usage(command))
                    .orElse("the arguments in '" + line
                            + "' do not fit the command, or name no bundle; see 'lb' and 'help COMMAND'");
        }
        return e instanceof RefusedException ? message : e.toString();
    }

    private void recall(String prompt, CommandSession session) throws Exception {
        Map<String, Object> kept;
        synchronized (variables) {
            kept = variables.getOrDefault(prompt, Map.of());
        }
        for (Map.Entry<String, Object> variable : kept.entrySet()) {
            if (variable.getValue() instanceof org.apache.felix.service.command.Function closure) {
                // A closure belongs to the session that made it, so it is made again from its source.
                session.execute(variable.getKey() + " = { " + closure + " }");
            } else {
                session.put(variable.getKey(), variable.getValue());
            }
        }
    }

    private void remember(String prompt, CommandSession session) {
        if (prompt.isEmpty()) {
            return;
        }
        Map<String, Object> kept = new HashMap<>();
        for (Object name : (Collection<?>) session.get(".variables")) {
            if (name.toString().matches("[A-Za-z]\\w*")) {
                kept.put(name.toString(), session.get(name.toString()));
            }
        }
        synchronized (variables) {
            variables.remove(prompt);
            variables.put(prompt, kept);
            if (variables.size() > REMEMBERED_PROMPTS) {
                variables.remove(variables.keySet().iterator().next());
            }
        }
    }
}
