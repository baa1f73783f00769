package org.skybridge.sim.machine;

import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.skybridge.api.link.Engine;
import org.skybridge.api.link.LinkContext;
import org.skybridge.api.link.Protocol;

/** Puts other behaviour in the place of one method of an interface. */
public final class Intercept {
    /** It may change the arguments before it calls the real method. */
    public interface Around {
        Object call(Object[] arguments, Supplier<Object> real);
    }

    private Intercept() {}

    public static <T> T method(Class<T> type, T real, String name, Around around) {
        if (Arrays.stream(type.getMethods())
                .noneMatch(method -> method.getName().equals(name))) {
            throw new IllegalArgumentException(type + " has no method " + name);
        }
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    Supplier<Object> call = () -> {
                        try {
                            return method.invoke(real, arguments);
                        } catch (ReflectiveOperationException e) {
                            throw e.getCause() instanceof RuntimeException fault ? fault : new IllegalStateException(e);
                        }
                    };
                    if (method.getName().equals("equals")) {
                        return proxy == arguments[0];
                    }
                    return method.getName().equals(name) ? around.call(arguments, call) : call.get();
                }));
    }

    /** The same object, but that one method gives this result. */
    public static <T> T result(Class<T> type, T real, String name, Object result) {
        return method(type, real, name, (arguments, call) -> result);
    }

    /** The same protocol, whose engines get another context. */
    @SuppressWarnings("unchecked") // It is what prepare returns.
    public static Protocol context(Protocol protocol, UnaryOperator<LinkContext> change) {
        return method(
                Protocol.class,
                protocol,
                "prepare",
                (arguments, real) -> ((Function<LinkContext, Engine>) real.get()).compose(change));
    }
}
