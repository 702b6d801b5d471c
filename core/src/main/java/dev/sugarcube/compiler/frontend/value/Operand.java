package dev.sugarcube.compiler.frontend.value;

import dev.sugarcube.compiler.frontend.classfile.Lambda;
import dev.sugarcube.compiler.frontend.intrinsics.Lists;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Value;
import java.util.List;

/**
 * What a local variable, a stack entry or a field holds while a kernel is evaluated. Numbers become IR; references are
 * known at compile time, up to a choice among a few, and leave no trace.
 */
public sealed interface Operand {
    /** The references that this may be. */
    default List<Ref> options() {
        return List.of();
    }

    record Primitive(Value value) implements Operand {}

    /** One of several references: the one whose {@link Ref#id} the selector holds. */
    record Choice(Value selector, List<Ref> options) implements Operand {}

    sealed interface Ref extends Operand {
        /** Unique within an evaluation, and larger for what was made later. */
        int id();

        Class<?> type();

        /** What {@code instanceof} says. */
        default boolean isInstanceOf(Class<?> tested) {
            Lists.refuseTypeTest(this, tested);
            return !(this instanceof Null)
                    && (tested.isAssignableFrom(type()) || markers().stream().anyMatch(tested::isAssignableFrom));
        }

        /** The interfaces that it has beside those of its type. */
        default List<Class<?>> markers() {
            return this instanceof Instance made && made.shape() instanceof Lambda lambda
                    ? lambda.markers()
                    : List.of();
        }

        @Override
        default List<Ref> options() {
            return List.of(this);
        }
    }

    record Null() implements Ref {
        @Override
        public int id() {
            return 0;
        }

        @Override
        public Class<?> type() {
            return Void.class;
        }
    }

    /** An object of the host. At each launch it may be another, of the same class. */
    record Captured(int id, Class<?> type, CapturePath path) implements Ref {}

    /**
     * An object, or an array of references, that the kernel made. Its fields are in the {@link State}.
     *
     * @param shape a {@link Lambda}, the {@link FormatString} of a string, or else the number of fields
     */
    record Instance(int id, Class<?> type, Object shape) implements Ref {}

    /** An array of primitives that the kernel made, or a constant table. */
    record Local(int id, Class<?> type, LocalArray array) implements Ref {}

    /** The int that tells which of its options a reference is. */
    static Value selector(Operand reference) {
        return reference instanceof Choice choice ? choice.selector() : Constant.of(((Ref) reference).id());
    }

    /** The value that a new field of the type holds. */
    static Operand initial(Class<?> type) {
        return type.isPrimitive() ? new Primitive(Constant.zero(Element.of(type).type())) : new Null();
    }
}
