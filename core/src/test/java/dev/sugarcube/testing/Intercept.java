package dev.sugarcube.testing;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.function.UnaryOperator;

/** Changes one answer of a real driver. */
public final class Intercept {
    private Intercept() {}

    /** An object that does all that the real one does, and passes the results of one method through a function. */
    public static <T, R> T resultOf(Class<T> type, T real, String method, Class<R> result, UnaryOperator<R> change) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (_, called, arguments) -> {
                    try {
                        Object returned = called.invoke(real, arguments);
                        return called.getName().equals(method) ? change.apply(result.cast(returned)) : returned;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
