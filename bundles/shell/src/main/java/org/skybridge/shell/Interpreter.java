package org.skybridge.shell;

import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.felix.gogo.runtime.CommandNotFoundException;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;
import org.skybridge.api.RefusedException;
import org.skybridge.internal.text.Words;
import org.skybridge.shell.commands.BundleCommands;
import org.skybridge.shell.commands.Services;
import org.skybridge.shell.commands.ShellClient;
import org.skybridge.shell.commands.SkyCommands;

/** Runs each request in a new Gogo session. Only a prompt's variables are carried from one request to the next. */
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

    CommandSession open(Reply reply, ShellClient caller) {
        CommandSession session = processor.createSession(InputStream.nullInputStream(), reply.out(), reply.err());
        session.put("SCOPE", BundleCommands.SCOPE + ":gogo:felix:*");
        session.put(ShellClient.VARIABLE, caller);
        return session;
    }

    void answer(Request request, CommandSession session, Reply reply) throws IOException {
        TypedLine line = new TypedLine(List.of(), "");
        try {
            if (request.kind() == Request.COMPLETE) {
                reply.print(String.join("\n", Completions.after(request.words(), commandsOf(session), services)));
                reply.end(0);
                return;
            }
            line = request.kind() == Request.LINE
                    ? TypedLine.parse(String.join(" ", request.words()))
                    : new TypedLine(request.words(), "");
            restoreVariables(request.prompt(), session);
            int status = run(line, session, reply);
            saveVariables(request.prompt(), session);
            reply.end(status);
        } catch (Exception e) {
            reply.fail(explain(e, line, session));
        }
    }

    private static int run(TypedLine line, CommandSession session, Reply reply) throws Exception {
        List<String> words = line.words();
        boolean own = !words.isEmpty() && words.get(0).startsWith(SkyCommands.PREFIX);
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
                || (!own && reply.wroteError())
                || (piped && Boolean.FALSE.equals(result));
        return failed ? 1 : 0;
    }

    private static String explain(Exception e, TypedLine line, CommandSession session) {
        if (e instanceof CommandNotFoundException unknown) {
            return Words.unknown("command", unknown.getCommand(), Completions.commandNames(commandsOf(session)));
        }
        if (e instanceof IllegalArgumentException) {
            return "the arguments in '" + line + "' do not fit (" + e.getMessage() + "); see 'lb' and 'help COMMAND'";
        }
        return e instanceof RefusedException ? String.valueOf(e.getMessage()) : e.toString();
    }

    private static Set<String> commandsOf(CommandSession session) {
        Set<String> names = new TreeSet<>();
        ((Collection<?>) session.get(".commands")).forEach(name -> names.add(name.toString()));
        return names;
    }

    private void restoreVariables(String prompt, CommandSession session) throws Exception {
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

    private void saveVariables(String prompt, CommandSession session) {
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
