package dev.sugarcube.compiler.sharing;

import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Value;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Java stores a record at once, and a kernel column by column. This keeps items from leaving or seeing a mix of two. */
final class RecordStores {
    private RecordStores() {}

    static Set<Memory> columnsOf(Program program) {
        return program.recordArrays().stream().flatMap(List::stream).collect(Collectors.toSet());
    }

    /**
     * Where several columns of an array are stored to, no read may meet those stores. Where several get differing values,
     * no store may. All are stored together, so one of them stands for the rest.
     */
    static List<SharedAccess> mark(Program program, List<SharedAccess> accesses, CommonValues common) {
        Set<Memory> together = new HashSet<>();
        Set<Memory> exclusive = new HashSet<>();
        for (List<Memory> columns : program.recordArrays()) {
            List<Memory> stored = columns.stream()
                    .filter(column -> !valuesIn(column, accesses).isEmpty())
                    .toList();
            List<Memory> differing = stored.stream()
                    .filter(column -> differ(valuesIn(column, accesses), common))
                    .toList();
            together.addAll(stored.size() > 1 ? stored : List.of());
            if (differing.size() > 1) {
                // Slices that overlap might each pick another column.
                exclusive.addAll(program.kernel().buffersOverlap() ? differing : differing.subList(0, 1));
            }
        }
        return accesses.stream()
                .map(access -> access.kind().isStore() && together.contains(access.memory())
                        ? access.asStore(
                                exclusive.contains(access.memory()) ? AccessKind.RECORD_STORE : AccessKind.STORE)
                        : access)
                .toList();
    }

    /** Updates are left out: their totals are right in any order. */
    private static Set<Value> valuesIn(Memory column, List<SharedAccess> accesses) {
        return accesses.stream()
                .filter(access -> access.kind().isStore() && access.memory().equals(column))
                .map(access -> ((Store) access.stmt()).value())
                .collect(Collectors.toSet());
    }

    private static boolean differ(Set<Value> values, CommonValues common) {
        return values.size() > 1 || !values.stream().allMatch(common::includes);
    }
}
