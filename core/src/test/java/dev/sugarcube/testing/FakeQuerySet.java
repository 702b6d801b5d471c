package dev.sugarcube.testing;

import dev.sugarcube.driver.QuerySet;
import java.util.BitSet;

/** Slots for the ticks of a {@link FakeQueue}, which notes a read of one that was never written. */
final class FakeQuerySet extends FakeResource implements QuerySet {
    final long[] ticks = new long[SLOTS];
    final BitSet submitted = new BitSet();

    FakeQuerySet(FakeBackend backend) {
        super(backend, "a query set");
    }
}
