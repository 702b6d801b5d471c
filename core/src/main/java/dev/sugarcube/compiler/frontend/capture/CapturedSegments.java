package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.pack.Segment;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.ir.Element;
import java.util.HashMap;
import java.util.Map;

/**
 * Decides in which units each captured segment or buffer reaches the kernel. Where all accesses have one type and are
 * aligned, it is an array of that type. Otherwise the kernel puts its values together from smaller integers.
 */
public final class CapturedSegments {
    public record Unit(Element element, boolean isBigEndian) {
        public Unit {
            isBigEndian &= element.bytes() > 1;
        }

        public static Unit ofBytes(int bytes, boolean isBigEndian) {
            return new Unit(
                    bytes == 1 ? Element.BYTE : bytes == 2 ? Element.SHORT : bytes == 4 ? Element.INT : Element.LONG,
                    isBigEndian);
        }

        /** One that serves the accesses of both. */
        Unit meet(Unit other) {
            int bytes = isBigEndian == other.isBigEndian ? Math.min(element.bytes(), other.element.bytes()) : 1;
            return equals(other) ? this : ofBytes(bytes, isBigEndian);
        }
    }

    private final Captures captures;
    private final PackingLog log;
    private final Map<Captured, Segment> segments = new HashMap<>();

    CapturedSegments(Captures captures, SpeculationLog speculations) {
        this.captures = captures;
        this.log = speculations.packing;
    }

    /** Takes the largest unit that serves one access. Restarts the evaluation if the accesses before have used a larger. */
    public Segment of(Captured memory, Unit wanted) {
        Captured first = captures.firstReferenceTo(memory);
        Object object = captures.objectOf(first);
        Unit earlier = log.units.get(object);
        Unit unit = log.units.merge(object, wanted, Unit::meet);
        if (earlier != null && !earlier.equals(unit)) {
            throw new SpeculationLog.Restart();
        }
        return segments.computeIfAbsent(
                first,
                _ -> captures.tables.segment(
                        captures.position(first.path()), unit, captures.describeRoot(first.path())));
    }
}
