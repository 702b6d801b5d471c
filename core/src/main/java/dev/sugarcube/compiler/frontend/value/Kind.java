package dev.sugarcube.compiler.frontend.value;

import dev.sugarcube.compiler.frontend.classfile.Lambda;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.source.Recipe;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.List;

/**
 * All that is fixed about an object that the kernel makes. Objects of one kind differ only in their fields, so one can take
 * another's place where paths merge.
 */
public sealed interface Kind {
    Class<?> type();

    /** An object with the instance fields of its class. */
    record Plain(Class<?> type) implements Kind {}

    /** An array of references, with a field for each element. */
    record ReferenceArray(Class<?> type, int length) implements Kind {}

    /**
     * The array of a collection, or a long array of objects, which holds copies of immutable objects. Its one field is an array of ints, with
     * the numbers of one {@link Form} for each element.
     *
     * @param origin where it is made, which decides that form
     */
    record Packed(Class<?> type, Site origin, int length) implements Kind {}

    /**
     * A rectangular array of many arrays of primitives, or a row of it. Its fields are one array with all the numbers, and where
     * its own start in that.
     */
    record Flat(Class<?> type, List<Integer> lengths) implements Kind {}

    /** A group's array of records, which has a shared array for each column and no fields. */
    record SharedRecords(Class<?> type, int length, List<Memory> columns) implements Kind {}

    /** A lambda, with a field for each value that it has captured. Its type is its interface. */
    record Closure(Class<?> type, Lambda lambda) implements Kind {}

    /** A string, with a field for each number in its format. */
    record Formatted(FormatString format) implements Kind {
        @Override
        public Class<?> type() {
            return String.class;
        }
    }

    /**
     * An exception that only the host can make, or the origin of one that the kernel has made. It has a field for each number
     * of its recipe.
     *
     * @param checks for one of the JVM's own, those that may have thrown it. Its fields are then the values of that check, and
     *     its position here.
     */
    record Deferred(Class<?> type, Recipe recipe, Site site, List<Failure> checks) implements Kind {}

    /** A row of a captured rectangular array of arrays. Its one field is its number among the rows of its depth. */
    record Row(Class<?> type, Captured matrix, int depth) implements Kind {}

    /** One of the host's objects or arrays that the launch has packed. Its one field is its row. */
    record Stored(TableId table) implements Kind {
        @Override
        public Class<?> type() {
            return table.type();
        }
    }

    /** A part of a captured memory segment. Its fields are its offset and its size. */
    record Slice(Captured whole) implements Kind {
        @Override
        public Class<?> type() {
            return whole.type();
        }
    }

    /** An element of a captured array of counters. Its fields are the first of its cells and their number. */
    record Counter(Captured array) implements Kind {
        @Override
        public Class<?> type() {
            return array.type().getComponentType();
        }
    }
}
