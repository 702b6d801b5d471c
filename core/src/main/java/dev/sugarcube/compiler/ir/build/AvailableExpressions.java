package dev.sugarcube.compiler.ir.build;

import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Temp;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The table for value numbering: the pure expressions in scope, each with its temp. They leave scope in reverse order.
 */
final class AvailableExpressions {
    private record Entry(Temp temp, int hash, @Nullable Entry next) {}

    private final List<Entry> inOrder = new ArrayList<>();
    private @Nullable Entry[] buckets = new Entry[256];

    /**
     * The temp that holds the expression, or else a new one, which is in scope from now on.
     *
     * @param mayFlush whether it may take subnormals for zeros. It is then not the same as an expression that may not.
     * @param isExact whether fast math must leave it alone, which sets it apart in the same way
     */
    Temp tempFor(Expr expr, boolean mayFlush, boolean isExact) {
        int hash = (mayFlush ? ~expr.hashCode() : expr.hashCode()) ^ (isExact ? 1 : 0);
        for (Entry entry = buckets[bucketOf(hash)]; entry != null; entry = entry.next()) {
            if (entry.hash() == hash && expr.equals(entry.temp().definition())) {
                return entry.temp();
            }
        }
        if (inOrder.size() == buckets.length) {
            List<Entry> earlier = List.copyOf(inOrder);
            inOrder.clear();
            buckets = new Entry[4 * buckets.length];
            earlier.forEach(entry -> add(entry.temp(), entry.hash()));
        }
        Temp temp = new Temp(expr);
        add(temp, hash);
        return temp;
    }

    private void add(Temp temp, int hash) {
        Entry entry = new Entry(temp, hash, buckets[bucketOf(hash)]);
        buckets[bucketOf(hash)] = entry;
        inOrder.add(entry);
    }

    int size() {
        return inOrder.size();
    }

    /** Forgets the latest expressions. */
    void truncate(int size) {
        while (inOrder.size() > size) {
            Entry last = inOrder.removeLast();
            buckets[bucketOf(last.hash())] = last.next();
        }
    }

    private int bucketOf(int hash) {
        return (hash ^ (hash >>> 16)) & (buckets.length - 1);
    }
}
