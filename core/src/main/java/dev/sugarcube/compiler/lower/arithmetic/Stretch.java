package dev.sugarcube.compiler.lower.arithmetic;

import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.lower.control.MergeExits;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Statements in which the results of some operations of one type may still be corrected, since only cheap arithmetic uses them.
 *
 * @param stmts from the first of those operations to the last
 * @param risky the operations
 * @param dependent the operations and all that is computed from them, in order
 */
record Stretch(List<Stmt> stmts, List<Let> risky, List<Let> dependent) {
    /** Operands stay in registers until the stretch ends, and a correction takes time quadratic in its length. */
    private static final int MAX_RISKY = 16;

    private static final int MAX_DEPENDENT = 4 * MAX_RISKY;

    /** The longest stretch from the first statement, which is a risky one. */
    static Stretch startOf(List<Stmt> stmts, Predicate<Let> isRisky) {
        List<Let> risky = new ArrayList<>();
        List<Let> dependent = new ArrayList<>();
        Set<Value> results = new HashSet<>();
        int end = 0;
        for (int i = 0; i < stmts.size() && risky.size() < MAX_RISKY && dependent.size() < MAX_DEPENDENT; i++) {
            Stmt stmt = stmts.get(i);
            if (stmt instanceof Let let && isRisky.test(let)) {
                if (i > 0 && let.expr().type() != risky.getFirst().expr().type()) {
                    break;
                }
                risky.add(let);
                end = i + 1;
            } else if (!Regions.any(List.of(stmt), inner -> needsFinalValues(inner, results))) {
                continue;
            } else if (!MergeExits.isCheap(stmt)) {
                break;
            }
            dependent.add((Let) stmt);
            results.addAll(stmt.defined());
        }
        return new Stretch(stmts.subList(0, end), risky, dependent.subList(0, dependent.indexOf(risky.getLast()) + 1));
    }

    private static boolean needsFinalValues(Stmt stmt, Set<Value> results) {
        return stmt instanceof Loop || stmt instanceof Barrier || !Collections.disjoint(results, stmt.operands());
    }

    List<Temp> results() {
        return risky.stream().map(Let::result).toList();
    }
}
