package dev.sugarcube.compiler.frontend.value;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How to get from the kernel object, or from a class, to something that the kernel uses. */
public sealed interface CapturePath {
    /** The object that this is read from, if any. */
    default @Nullable CapturePath owner() {
        return null;
    }

    record Root() implements CapturePath {}

    /** A class or an enum constant that the code names. */
    record Named(Object object) implements CapturePath {}

    /**
     * Stands for the long path of the object at a position of the plan. A tree may be thousands deep, and a path is hashed
     * and compared link by link.
     */
    record Far(int position, boolean isStatic) implements CapturePath {}

    /** A field of an object; with no owner, a static field. */
    record OfField(@Nullable CapturePath owner, Field field) implements CapturePath {}

    /** An element of an array of references. */
    record OfArray(CapturePath owner, int index) implements CapturePath {}

    /** A column of an array of records. Its owner is the field that has them all. */
    record Column(CapturePath owner, int index, String name) implements CapturePath {}

    /** A column of a kept array of records, or null if that does not lie in columns. */
    record KeptColumn(CapturePath owner, int index, String name) implements CapturePath {}

    /** An array of what a list holds. */
    record Elements(CapturePath owner) implements CapturePath {}

    /** The box that {@code valueOf} gives for the value of another. */
    record Boxed(CapturePath owner) implements CapturePath {}

    /** One of the {@code JdkFields}. */
    record Unwrapped(CapturePath owner, Field field) implements CapturePath {}

    /** The length of an array or, at a depth above zero, of the rows of a {@code Matrix}. */
    record Length(CapturePath owner, int depth) implements CapturePath {}

    /** One if both lead to the same object, else zero. */
    record Same(CapturePath first, CapturePath second) implements CapturePath {}

    /** A number that the launch finds as it packs its data. */
    record Packed(int scalar) implements CapturePath {}

    /** The path as the user would write it, given the names of the variables that lambdas capture. */
    default String describe(Map<CapturePath, String> variables) {
        String variable = variables.get(this);
        return variable != null
                ? variable
                : switch (this) {
                    case Root _ -> "the kernel";
                    case Far _, Packed _ -> "...";
                    case Named(var object) -> object.toString();
                    case OfField(var owner, var field) -> describe(owner, field, variables);
                    case OfArray(var owner, var index) -> owner.describe(variables) + "[" + index + "]";
                    case Column(var owner, var _, var name) ->
                        "column " + name + " of "
                                + Objects.requireNonNull(owner.owner()).describe(variables);
                    case KeptColumn(var owner, var _, var name) ->
                        "component " + name + " of " + owner.describe(variables);
                    case Unwrapped(var owner, var _) -> owner.describe(variables);
                    case Boxed(var owner) -> "valueOf(" + owner.describe(variables) + ")";
                    case Elements(var owner) -> owner.describe(variables);
                    case Length(var owner, var depth) -> owner.describe(variables) + "[0]".repeat(depth) + ".length";
                    case Same(var first, var second) -> first.describe(variables) + " == " + second.describe(variables);
                };
    }

    private static String describe(@Nullable CapturePath owner, Field field, Map<CapturePath, String> variables) {
        if (field.getDeclaringClass().isHidden()) {
            return "a captured " + field.getType().getSimpleName();
        }
        String holder = owner == null ? field.getDeclaringClass().getSimpleName() : variables.get(owner);
        return (holder == null ? "" : holder + ".") + nameOf(field);
    }

    /** A local class keeps each variable that it captures in a field with a prefix. */
    static String nameOf(Field field) {
        return field.getName().startsWith("val$") ? field.getName().substring("val$".length()) : field.getName();
    }
}
