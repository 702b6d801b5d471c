package dev.sugarcube.suite;

import static dev.sugarcube.testing.Diagnostics.assertRefused;
import static dev.sugarcube.testing.PlainJava.assertSameAsJava;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.sugarcube.Device;
import dev.sugarcube.KernelCode;
import dev.sugarcube.Sugarcube;
import dev.sugarcube.testing.Diagnostics;
import java.io.Serializable;
import java.util.AbstractCollection;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.ListIterator;
import java.util.RandomAccess;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A kernel cannot tell the compiler's objects from the JDK's. They dissolve in the front end, so one device will do. */
@SuppressWarnings({"ReferenceEquality", "BoxedPrimitiveEquality", "UndefinedEquals", "IdentityBinaryExpression"})
class StandInTest {
    private static final int[] ITEMS = IntStream.range(0, 6).toArray();

    @AutoClose
    private final Device device = Sugarcube.open("cpu");

    private final int[] out = new int[ITEMS.length];

    private interface Question extends Serializable {
        int ask(int i);
    }

    private record Nameless() implements CharSequence {
        @Override
        public int length() {
            return 1;
        }

        @Override
        public char charAt(int index) {
            return 'x';
        }

        @Override
        public CharSequence subSequence(int start, int end) {
            return this;
        }

        @Override
        @SuppressWarnings("ToStringReturnsNull")
        public @Nullable String toString() {
            return null;
        }
    }

    private void assertAgree(Question... questions) {
        for (Question question : questions) {
            assertSameAsJava(device, out, answers -> i -> answers[i] = 2 * question.ask(i) + 1, ITEMS);
        }
    }

    private void assertFault(Question question) {
        assertThatRuntimeException().isThrownBy(() -> IntStream.of(ITEMS).forEach(question::ask));
        Diagnostics.assertFault(() -> device.forEach(ITEMS.length, i -> out[i] = question.ask(i)));
    }

    private void assertRefusedFor(String cause, Question question) {
        assertRefused(() -> KernelCode.of(1, i -> out[i] = question.ask(i)), cause);
    }

    private static int bits(boolean... answers) {
        int bits = 0;
        for (boolean answer : answers) {
            bits = 2 * bits + (answer ? 1 : 0);
        }
        return bits;
    }

    private static int typesOf(Object object) {
        int arm = switch (object) {
            case AbstractList<?> _ -> 1;
            case Serializable _ -> 2;
            default -> 3;
        };
        return 4
                        * bits(
                                object instanceof Serializable,
                                object instanceof AbstractCollection,
                                object instanceof RandomAccess,
                                object instanceof Cloneable,
                                object instanceof ListIterator,
                                object instanceof Comparable,
                                object instanceof Enum)
                + arm;
    }

    private static IntUnaryOperator negation() {
        return Math::negateExact;
    }

    @Test
    void theyHaveTheJdksTypes() {
        assertAgree(
                i -> typesOf(i == 0 ? List.of() : i == 1 ? List.of(i) : List.of(i, 1, 2)),
                i -> typesOf(i < 3 ? List.of(i, 1).subList(0, 1) : List.of(i).reversed()),
                i -> typesOf(i < 3 ? List.of(i).iterator() : List.of(i).listIterator()),
                i -> typesOf(i < 3 ? Comparator.<Integer>naturalOrder() : Comparator.<Integer>reverseOrder()),
                i -> typesOf(((Comparator<Integer>) (a, b) -> a - b + i).reversed()));
        assertFault(i -> ((AbstractList<Integer>) List.of(i)).size());
        assertFault(i -> {
            Object[] lists = new AbstractList<?>[1];
            lists[0] = List.of(i);
            return 0;
        });
    }

    @Test
    void theyAreOneObjectWhereTheJdksAre() {
        List<Integer> none = List.of();
        Comparator<Integer> natural = Comparator.naturalOrder();
        assertAgree(
                i -> {
                    List<Integer> list = i < 2 ? List.of() : List.of(i);
                    return bits(
                            list == none, list == List.<Integer>of(), list == List.of(i), List.copyOf(list) == list);
                },
                i -> {
                    Comparator<Integer> order = i < 3 ? Comparator.naturalOrder() : Collections.reverseOrder();
                    Comparator<Integer> own = (a, b) -> a - b + i;
                    return bits(
                            order == natural,
                            order.reversed() == natural,
                            own.reversed().reversed() == own);
                },
                i -> {
                    IntUnaryOperator chosen = i < 3 ? negation() : Math::negateExact;
                    return bits(chosen == negation(), negation().equals(chosen));
                });
    }

    @Test
    @SuppressWarnings({"deprecation", "removal", "BoxedPrimitiveConstructor"})
    void aCapturedBoxIsSharedOnlyIfTheHostsIs() {
        for (Integer box : List.of(Integer.valueOf(1), new Integer(1), Integer.valueOf(1001), Integer.valueOf(2))) {
            assertAgree(i -> bits(box == Integer.valueOf(i), Integer.valueOf(i + 1000) == box, box.equals(i)));
        }
        for (Long box : List.of(new Long(1), Long.valueOf(1))) {
            assertAgree(i -> bits((i < 4 ? box : Long.valueOf(i - 4)) == Long.valueOf(1)));
        }
    }

    @Test
    void listsAnswerAsTheJdksDo() {
        List<Integer> captured = new ArrayList<>(List.of(1, 2, 1));
        assertAgree(
                i -> 10 * List.of(1, 2, 1).indexOf(i) + List.of(1, 2, 1).lastIndexOf(i),
                i -> bits(
                        List.of(1, i, 1).equals(captured),
                        List.of(i).equals(List.of(2)),
                        List.of(i).equals(null)),
                i -> List.of(i, 7, 9).subList(i % 2, 3).hashCode(),
                i -> List.of(i, 7).reversed().getFirst()
                        + (Integer) List.of(i, 7).toArray()[0],
                i -> List.of(i, 7, 9).listIterator(1 + i % 3).previous());
        assertFault(i -> List.of(1, 2).indexOf(i < 3 ? (Integer) i : null));
        assertFault(i -> List.of(1, i < 3 ? (Integer) i : null).size());
        assertFault(i -> List.of(1, 2, 3, 4, 5, 6, 7).subList(0, 2).get(i));
        assertFault(i -> ((ListIterator<Integer>) List.of(i).iterator()).nextIndex());
        assertFault(i -> bits(List.of(i).reversed().addAll(List.of())));
    }

    @Test
    @SuppressWarnings("ModifiedButNotUsed")
    void aBuilderChecksItsArguments() {
        assertFault(i -> bits(new StringBuilder(3 - i) != null));
        assertFault(i -> bits(new StringBuilder(i < 3 ? "a" : null) != null));
        assertAgree(i -> bits(String.valueOf(new Nameless()) == null));
        assertRefusedFor("char[]", i -> bits(new StringBuilder().append((char[]) null) != null));
        assertRefusedFor("as a CharSequence", i -> bits(new StringBuilder().append(new Nameless()) != null));
    }

    @Test
    void whatOnlyTheHostKnowsIsRefused() {
        List<Integer> captured = new ArrayList<>(List.of(1));
        IntUnaryOperator ofHost = negation();

        assertRefusedFor(
                "class of a list",
                i -> bits(List.of(i).getClass() == List.of(1, 2, 3).getClass()));
        assertRefusedFor("ListIterator", i -> bits(captured.iterator() instanceof ListIterator));
        assertRefusedFor("iterators", i -> bits(captured.iterator() == captured.iterator()));
        assertRefusedFor("lambda that it makes", i -> bits(ofHost == negation()));
        assertRefusedFor("remove on the iterator", i -> {
            Iterator<Integer> iterator = captured.iterator();
            int first = iterator.next();
            iterator.remove();
            return first;
        });
    }
}
