package dev.sugarcube.kernels.sort;

import dev.sugarcube.Item;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.SharedValues;
import dev.sugarcube.kernels.types.ElementType;

/** Prefix sums of an int from each item of a full group. */
final class GroupSum {
    private final Item item;
    private final SharedValues<Integer> shared;

    GroupSum(Item item) {
        this.item = item;
        shared = new SharedValues<>(item, ElementType.ints(), item.subgroup().count());
    }

    /** The sum of the earlier items' values. It passes one barrier, and another must come before the next call. */
    int before(int value) {
        Monoid<Integer> sum = Monoid.sum(ElementType.ints());
        Monoid.Scanned<Integer> lanes = sum.scan(item.subgroup(), value);
        return sum.scanSubgroups(item, shared, lanes.total()).before() + lanes.before();
    }
}
