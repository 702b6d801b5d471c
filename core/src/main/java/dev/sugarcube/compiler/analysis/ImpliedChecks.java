package dev.sugarcube.compiler.analysis;

import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Value;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Finds the checks of indices that lie between two which have passed the same check, such as a vector's inner lanes. */
public final class ImpliedChecks {
    private record Range(Value base, Value length) {}

    private final Set<Fail> implied = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Map<Range, Interval> passed = new HashMap<>();

    private ImpliedChecks() {}

    /** The failures that cannot happen whatever the launch, by identity. */
    public static Set<Fail> of(Kernel kernel) {
        ImpliedChecks analysis = new ImpliedChecks();
        analysis.region(kernel.body());
        return analysis.implied;
    }

    private void region(List<Stmt> region) {
        Map<Range, Optional<Interval>> outside = new HashMap<>();
        for (Stmt stmt : region) {
            if (stmt instanceof If(var test, var then, var otherwise)
                    && otherwise.isEmpty()
                    && then.size() == 1
                    && then.getFirst() instanceof Fail fail
                    && fail.failure().optional()
                    && test.definition() instanceof Compare(var relation, var index, var length)
                    && relation == Relation.UNSIGNED_GREATER_OR_EQUAL) {
                BaseOffset displaced = BaseOffset.of(index);
                Range range = new Range(displaced.base(), length);
                Interval earlier = passed.get(range);
                Interval checked = Interval.of(displaced.displacement());
                if (earlier != null && earlier.contains(checked)) {
                    implied.add(fail);
                }
                outside.putIfAbsent(range, Optional.ofNullable(earlier));
                passed.merge(range, checked, Interval::join);
            } else {
                stmt.regions().forEach(this::region);
            }
        }
        outside.forEach((range, earlier) -> passed.compute(range, (_, _) -> earlier.orElse(null)));
    }
}
