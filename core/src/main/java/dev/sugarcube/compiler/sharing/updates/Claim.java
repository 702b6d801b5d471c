package dev.sugarcube.compiler.sharing.updates;

import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Value;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * A flag's store under a test of its own element, which decides more than that store: {@code if (!seen[v]) { seen[v] =
 * true; queue[count[0]++] = v; }}. In the plain loop only one item gets through, so the test and the store must be one step.
 *
 * @param index of the element, known before the first effect
 * @param loads those of the element in the tests
 * @param settled the branches in the tests whose outcome is known at the store, each with the region that it takes
 * @param retest takes the tests again, and completes if the item passes them. If not, it goes on as such an item does.
 * @param first the item's first effect after the test, which is the store or stands before it in its region
 * @param late the temps on the way to the stored value that follow that effect, in order. Each has an earlier value
 *     that equals it, or itself if it must be computed.
 */
public record Claim(
        Store store,
        Value index,
        List<Temp> loads,
        IdentityHashMap<Stmt, List<Stmt>> settled,
        List<Stmt> retest,
        Stmt first,
        Map<Temp, Value> late) {}
