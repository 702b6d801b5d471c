package dev.sugarcube.compiler.frontend.classfile;

import java.lang.classfile.constantpool.ConstantPool;
import java.lang.classfile.constantpool.DoubleEntry;
import java.lang.classfile.constantpool.DynamicConstantPoolEntry;
import java.lang.classfile.constantpool.FloatEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.util.List;

/** Compares the entries of two constant pools. */
final class PoolEntries {
    private PoolEntries() {}

    /** Equal for entries that say the same, apart from their bootstrap methods. */
    static Object meaning(PoolEntry entry) {
        return switch (entry) {
            case DynamicConstantPoolEntry dynamic -> List.of(dynamic.tag(), dynamic.nameAndType());
            // Entries compare with ==, which mistakes zeros and NaNs.
            case FloatEntry number -> number.constantValue();
            case DoubleEntry number -> number.constantValue();
            default -> entry;
        };
    }

    /** Whether a pool has all of another's entries in their places, as it does once a tool has only added to it. */
    static boolean startsWith(ConstantPool pool, ConstantPool start) {
        var entries = pool.iterator();
        for (PoolEntry expected : start) {
            PoolEntry found = entries.hasNext() ? entries.next() : null;
            if (found == null
                    || !meaning(found).equals(meaning(expected))
                    || (found instanceof DynamicConstantPoolEntry dynamic
                            && dynamic.bootstrapMethodIndex()
                                    != ((DynamicConstantPoolEntry) expected).bootstrapMethodIndex())) {
                return false;
            }
        }
        return true;
    }
}
