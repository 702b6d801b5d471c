package dev.sugarcube.kernels.stream;

import dev.sugarcube.Launcher;
import dev.sugarcube.RecordType;
import dev.sugarcube.kernels.common.LambdaChecks;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.Packing;
import dev.sugarcube.kernels.types.RecordPacking;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;

/** How the objects of a stream are stored. */
final class Packings {
    private record Converted<S, T>(Packing<S> stored, Function<T, S> to, Function<S, T> from) implements Packing<T> {
        @Override
        public int words() {
            return stored.words();
        }

        @Override
        public int word(T value, int which) {
            return stored.word(to.apply(value), which);
        }

        @Override
        public T assemble(IntUnaryOperator word) {
            return from.apply(stored.assemble(word));
        }
    }

    /** It reads no further words of an empty one, so it cannot be shuffled. */
    private record Flagged<T>(Packing<T> present) implements Packing<Optional<T>> {
        @Override
        public int words() {
            return 1 + present.words();
        }

        @Override
        public int word(Optional<T> value, int which) {
            return value.isEmpty() ? 0 : which == 0 ? 1 : present.word(value.get(), which - 1);
        }

        @Override
        public Optional<T> assemble(IntUnaryOperator word) {
            return word.applyAsInt(0) == 0
                    ? Optional.empty()
                    : Optional.of(present.assemble(which -> word.applyAsInt(which + 1)));
        }
    }

    private static final Map<Class<?>, Packing<?>> BOXES = Map.of(
            Integer.class, ElementType.ints(),
            Long.class, ElementType.longs(),
            Float.class, ElementType.floats(),
            Double.class, ElementType.doubles(),
            Short.class, converted(ElementType.ints(), Short::intValue, Integer::shortValue),
            Byte.class, converted(ElementType.ints(), Byte::intValue, Integer::byteValue),
            Character.class, converted(ElementType.ints(), (Character c) -> (int) c, n -> (char) n.intValue()),
            Boolean.class, converted(ElementType.ints(), (Boolean b) -> b ? 1 : 0, n -> n != 0));

    private Packings() {}

    static <S, T> Packing<T> converted(Packing<S> stored, Function<T, S> to, Function<S, T> from) {
        return new Converted<>(stored, to, from);
    }

    static <T> Packing<Optional<T>> optional(Packing<T> present) {
        return new Flagged<>(present);
    }

    /** For the objects that some kernel code gives, if they are nulls and those of one box, enum or record of numbers. */
    @SuppressWarnings({"unchecked", "NullAway"}) // The compiler has found the class, and whether there are nulls.
    static <T> Optional<Packing<T>> of(Launcher on, Emitter<T> example) {
        Set<Class<?>> classes = classesOf(on, example);
        List<Class<?>> types = classes.stream()
                .filter(type -> type != Void.class)
                .<Class<?>>map(
                        type -> Enum.class.isAssignableFrom(type) && !type.isEnum() ? type.getSuperclass() : type)
                .distinct()
                .toList();
        if (types.size() > 1) {
            return Optional.empty();
        }
        return of(types.isEmpty() ? Integer.class : types.getFirst())
                .map(packing -> (Packing<T>) packing)
                .map(packing -> classes.contains(Void.class)
                        ? converted(optional(packing), Optional::ofNullable, value -> value.orElse(null))
                        : packing);
    }

    static Set<Class<?>> classesOf(Launcher on, Emitter<?> example) {
        return on.classesOf(note -> example.probe(LambdaChecks.unknown(ElementType.ints()), note::accept));
    }

    @SuppressWarnings("EnumOrdinal") // The numbers never leave the stream.
    private static Optional<Packing<?>> of(Class<?> type) {
        if (type.isEnum()) {
            Object[] constants = type.getEnumConstants();
            return Optional.of(converted(ElementType.ints(), value -> ((Enum<?>) value).ordinal(), n -> constants[n]));
        }
        if (type.isRecord()) {
            try {
                return Optional.of(new RecordPacking<>(RecordType.of(type)));
            } catch (IllegalArgumentException _) {
                return Optional.empty();
            }
        }
        return Optional.ofNullable(BOXES.get(type));
    }
}
