package dev.sugarcube.compiler.frontend.capture;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.CapturePath;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides what each captured array is to the kernel: a buffer, or a table of constants. */
public final class CapturedArrays {
    /** The limit for all of a kernel's tables together. A launch compares each with the array that it came from. */
    static final int MAX_TABLE_ELEMENTS = 1024;

    private record Table(Captured array, LocalArray constants, CapturePlan.TableRule rule) {}

    private final Captures captures;
    private final DeviceViews views;
    private final SpeculationLog speculations;
    private final Map<Captured, Buffer> buffers = new HashMap<>();

    /** By buffer. A null stands for one that is reserved. */
    private final List<@Nullable Captured> inBuffers = new ArrayList<>();

    private final Map<Captured, Table> tables = new LinkedHashMap<>();
    private final Map<Captured, Boolean> matrices = new LinkedHashMap<>();
    private final Set<Captured> written = new HashSet<>();
    private final List<CapturePlan.Rule> overlapRules = new ArrayList<>();
    private long tableElements;

    CapturedArrays(Captures captures, DeviceViews views, SpeculationLog speculations) {
        this.captures = captures;
        this.views = views;
        this.speculations = speculations;
    }

    /** Whether an array of references is a {@link Matrix}. Any other is read one element at a time. */
    public boolean isMatrix(Captured array) {
        return Matrix.isNested(array.type())
                && !captures.packing.isPacked(array)
                && matrices.computeIfAbsent(array, _ -> {
                    Object object = captures.objectOf(array);
                    return !speculations.sharingRows.contains(object) && Matrix.isOneBuffer(object, views);
                });
    }

    boolean isUsedAsMatrix(Captured array) {
        return matrices.getOrDefault(array, false);
    }

    /** For the finished code. */
    boolean isWritten(Captured array) {
        return written.contains(array);
    }

    /** The buffer of a captured array. One array that is captured twice is one buffer. */
    Buffer buffer(Captured array) {
        return buffers.computeIfAbsent(array, _ -> {
            for (int index = 0; index < inBuffers.size(); index++) {
                Captured earlier = inBuffers.get(index);
                if (earlier != null && overlap(earlier, array) == Overlap.IDENTICAL) {
                    allow(earlier, array, EnumSet.of(Overlap.IDENTICAL));
                    return new Buffer(Buffer.FIRST_CAPTURED + index, elementOf(array));
                }
            }
            return add(array, elementOf(array));
        });
    }

    /** A buffer that stands for no captured array, and so overlaps none. */
    Buffer reserve(Element element) {
        return add(null, element);
    }

    private Buffer add(@Nullable Captured array, Element element) {
        inBuffers.add(array);
        return new Buffer(Buffer.FIRST_CAPTURED + inBuffers.size() - 1, element);
    }

    private Element elementOf(Captured array) {
        DeviceView view = views.of(captures.objectOf(array));
        return view != null ? view.element() : Element.of(Matrix.elementOf(array.type()));
    }

    /** Where a load finds an array's elements. A small static or {@code @Comptime} array is speculated to be constant. */
    public Memory source(Captured array) {
        Table table = tables.get(array);
        if (table != null) {
            return table.constants();
        }
        boolean demanded = speculations.constants.contains(array.path());
        if (!array.type().isArray() || !(demanded || captures.isFixed(array.path()))) {
            return buffer(array);
        }
        Object object = captures.objectOf(array);
        if (views.of(object) != null) {
            if (demanded) {
                throw new Refusal(
                        "The elements of " + captures.describeArray(array) + " cannot be @Comptime while it is kept",
                        "remove the annotation, or leave the array out of the call of keep.");
            }
            return buffer(array);
        }
        long size = Matrix.size(object);
        boolean fits = tableElements + size <= MAX_TABLE_ELEMENTS;
        if (demanded && !fits) {
            throw Refusal.tooLarge(
                    "The elements of " + captures.describeArray(array) + " cannot be @Comptime: a kernel's tables"
                            + " hold " + MAX_TABLE_ELEMENTS + " in all, and these make " + (tableElements + size),
                    "remove the annotation from the array.");
        }
        return size > 0 && fits && (demanded || !speculations.changingArrays.contains(object))
                ? tabulate(array, Matrix.copyOf(object))
                : buffer(array);
    }

    private LocalArray tabulate(Captured array, Object contents) {
        List<Constant> elements = StaticConstants.elementsOf(new Matrix(contents, false).flat());
        tableElements += elements.size();
        var constants = new LocalArray(elementOf(array).type(), elements);
        var rule = new CapturePlan.TableRule(captures.position(array.path()), captures.objectOf(array), contents);
        tables.put(array, new Table(array, constants, rule));
        return constants;
    }

    /** Adds the rules for the buffers that the finished code uses, and returns whether a written one overlaps another. */
    public boolean settleOverlaps(List<Effect> all) {
        List<Effect> effects = all.stream()
                .filter(effect -> inBuffers.get(effect.buffer().index() - Buffer.FIRST_CAPTURED) != null)
                .toList();
        List<List<Captured>> pairs = new ArrayList<>();
        for (int i = 0; i < effects.size(); i++) {
            Effect later = effects.get(i);
            if (later.writes()) {
                settleWritten(arrayOf(later));
            }
            for (Effect earlier : effects.subList(0, i)) {
                if ((earlier.writes() || later.writes())
                        && earlier.buffer().element() == later.buffer().element()) {
                    pairs.add(List.of(arrayOf(earlier), arrayOf(later)));
                }
            }
        }
        boolean overlaps = false;
        for (List<Captured> pair : pairs) {
            Overlap overlap = overlap(pair.getFirst(), pair.getLast());
            if (overlap == Overlap.SHARED_ROW) {
                pair.stream().filter(this::isMatrix).forEach(this::separateRows);
            }
            overlaps |= overlap == Overlap.PARTIAL;
        }
        for (List<Captured> pair : pairs) {
            allow(
                    pair.getFirst(),
                    pair.getLast(),
                    overlaps ? EnumSet.of(Overlap.NONE, Overlap.PARTIAL) : EnumSet.of(Overlap.NONE));
        }
        return overlaps;
    }

    private void settleWritten(Captured array) {
        written.add(array);
        if (array.path() instanceof CapturePath.KeptColumn column) {
            written.add((Captured) captures.at(column.owner()));
        }
        if (isMatrix(array)
                && views.of(captures.objectOf(array)) == null
                && Matrix.repeatsRow(captures.objectOf(array))) {
            separateRows(array);
        }
        for (Captured table : tables.keySet()) {
            if (Matrix.elementOf(table.type()) != Matrix.elementOf(array.type())) {
                continue;
            }
            if (overlap(table, array) != Overlap.NONE) {
                SpeculationLog.restartIfNew(speculations.changingArrays, captures.objectOf(table));
                throw new Refusal(
                        "The kernel writes " + captures.describeArray(table) + ", which is @Comptime",
                        "remove the annotation, or write to another array.");
            }
            allow(table, array, EnumSet.of(Overlap.NONE));
        }
    }

    private void separateRows(Captured matrix) {
        SpeculationLog.restartIfNew(speculations.sharingRows, captures.objectOf(matrix));
    }

    private void allow(Captured first, Captured second, Set<Overlap> ways) {
        overlapRules.add(
                new CapturePlan.OverlapRule(captures.position(first.path()), captures.position(second.path()), ways));
    }

    /** In the order in which a launch must check them. */
    List<CapturePlan.Rule> rules() {
        List<CapturePlan.Rule> rules = new ArrayList<>();
        matrices.forEach((array, isMatrix) -> {
            if (isMatrix) {
                rules.add(new CapturePlan.MatrixRule(captures.position(array.path()), written.contains(array)));
            }
        });
        tables.values().forEach(table -> rules.add(table.rule()));
        rules.addAll(overlapRules);
        return rules;
    }

    List<CapturePlan.BufferStep> bufferSteps() {
        return inBuffers.stream()
                .map(array -> new CapturePlan.BufferStep(
                        array == null ? -1 : captures.position(array.path()), written.contains(array)))
                .toList();
    }

    private Captured arrayOf(Effect effect) {
        return requireNonNull(inBuffers.get(effect.buffer().index() - Buffer.FIRST_CAPTURED));
    }

    private Overlap overlap(Captured first, Captured second) {
        return Overlap.of(captures.objectOf(first), captures.objectOf(second), views);
    }
}
