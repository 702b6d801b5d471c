package dev.sugarcube.runtime.stream;

import java.lang.StackWalker.StackFrame;
import java.lang.constant.ConstantDescs;
import java.util.List;

/**
 * Finds the class initializers that the calling thread is in, which takes microseconds. An initializer runs only once,
 * so its work must not be recorded or rolled back along with that of the code that happens to trigger it.
 */
public final class ClassInitializers {
    private static final StackWalker WALKER = StackWalker.getInstance();

    private ClassInitializers() {}

    /** The names of their classes. */
    public static List<String> running() {
        return WALKER.walk(frames -> frames.filter(ClassInitializers::isInitializer)
                .map(StackFrame::getClassName)
                .toList());
    }

    /** Whether one has begun since the innermost call of a method. */
    static boolean isAnyRunningWithin(Class<?> owner, String method) {
        return WALKER.walk(frames -> frames.takeWhile(
                        frame -> !(frame.getClassName().equals(owner.getName())
                                && frame.getMethodName().equals(method)))
                .anyMatch(ClassInitializers::isInitializer));
    }

    private static boolean isInitializer(StackFrame frame) {
        return frame.getMethodName().equals(ConstantDescs.CLASS_INIT_NAME);
    }
}
