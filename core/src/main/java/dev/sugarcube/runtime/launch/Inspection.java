package dev.sugarcube.runtime.launch;

import dev.sugarcube.compiler.Footprint;
import dev.sugarcube.compiler.analysis.Effect;
import dev.sugarcube.compiler.analysis.OwnElements;
import dev.sugarcube.compiler.analysis.StridedSet;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.runtime.array.ArrayView;
import dev.sugarcube.runtime.graph.ParamCell;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** What a launch would do to the arrays that it captures. */
public record Inspection(
        Footprint reach,
        List<Effect> effects,
        Supplier<List<Effect>> liveEffects,
        Arguments arguments,
        Set<Class<?>> probedClasses) {
    public boolean mayTouch(ArrayView target, boolean writing) {
        return mayTouch(target, () -> StridedSet.range(0, target.length()), writing);
    }

    /** The array starts at the tensor's first element and ends at its last. */
    public boolean mayTouch(ArrayView tensor, OwnElements.Placement placement, boolean writing) {
        return mayTouch(tensor, placement::elements, writing);
    }

    private boolean mayTouch(ArrayView target, Supplier<StridedSet> elements, boolean writing) {
        for (Effect effect : effects) {
            if ((writing ? effect.writes() : effect.reads())
                    && arguments.view(effect.buffer()) instanceof ArrayView view
                    && view.overlaps(target)) {
                if (view.element() != target.element()) {
                    return true;
                }
                StridedSet wanted = elements.get().plus(StridedSet.of(target.offset() - view.offset()));
                if (reach.touches(arguments.scalars()).stream()
                        .anyMatch(touch -> touch.buffer().equals(effect.buffer())
                                && (writing ? touch.writes() : touch.reads())
                                && touch.elements().mayMeet(wanted))) {
                    return true;
                }
            }
        }
        return false;
    }

    public boolean mayDependOn(ArrayView target) {
        return new Inspection(reach, liveEffects.get(), liveEffects, arguments, probedClasses).mayTouch(target, false);
    }

    public boolean mayWriteArrays() {
        for (Effect effect : effects) {
            if (effect.writes() && !arguments.isPrintLog(effect.buffer())) {
                return true;
            }
        }
        return false;
    }

    public boolean isPure() {
        for (Effect effect : effects) {
            if (!(arguments.view(effect.buffer()) instanceof ParamCell)) {
                return false;
            }
        }
        return true;
    }

    /** The array starts at the tensor's first element and ends at its last. */
    public boolean readsOnlyOwn(ArrayView tensor, OwnElements.Placement placement) {
        for (Effect effect : effects) {
            if (effect.reads() && arguments.view(effect.buffer()) instanceof ArrayView view && view.overlaps(tensor)) {
                var inView = new OwnElements.Placement(
                        placement.offset() + tensor.offset() - view.offset(), placement.sizes(), placement.strides());
                if (view.element() != tensor.element()
                        || !reach.readsOnlyOwn(arguments.scalars(), effect.buffer(), inView)) {
                    return false;
                }
            }
        }
        return true;
    }
}
