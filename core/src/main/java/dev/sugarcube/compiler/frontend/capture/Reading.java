package dev.sugarcube.compiler.frontend.capture;

import dev.sugarcube.compiler.frontend.capture.CapturePlan.NumberStep;
import dev.sugarcube.compiler.frontend.capture.CapturePlan.ObjectStep;
import dev.sugarcube.compiler.frontend.capture.CapturePlan.TableRule;
import dev.sugarcube.compiler.frontend.pack.PackedData;
import dev.sugarcube.compiler.ir.Scalar;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What has been read of one kernel object. Where a guard of one {@link CapturePlan} fails, another plan can take over
 * after the steps that the two share. A plan's steps are numbered: its objects, then its rules, then its numbers, and
 * last the packing of its data.
 */
public final class Reading {
    @Nullable
    Object[] objects;

    long[] scalars;

    private final DeviceViews views;
    private CapturePlan plan;

    /** The number of the step whose guard has failed, or else the count of steps. */
    private int stop;

    private @Nullable PackedData data;

    Reading(CapturePlan plan, Object kernel, DeviceViews views) {
        this.views = views;
        this.plan = plan;
        this.objects = new Object[plan.objectSteps.length + 1];
        this.scalars = new long[Scalar.FIRST_CAPTURED + plan.numberSteps.length];
        objects[0] = kernel;
        follow(0);
    }

    private void follow(int first) {
        stop = plan.follow(objects, scalars, first, views);
        data = null;
        if (plan.packStep != null && plan.step(stop) instanceof CapturePlan.PackStep(var layout)) {
            data = views.pack(layout, objects, scalars);
            stop += data == null ? 0 : 1;
        }
    }

    /** Goes on with another plan, from a step that {@link #stepsSharedWith} has given. */
    public void switchTo(CapturePlan other, int step) {
        plan = other;
        if (objects.length != other.objectSteps.length + 1) {
            objects = Arrays.copyOf(objects, other.objectSteps.length + 1);
        }
        if (scalars.length != Scalar.FIRST_CAPTURED + other.numberSteps.length) {
            scalars = Arrays.copyOf(scalars, Scalar.FIRST_CAPTURED + other.numberSteps.length);
        }
        follow(step);
    }

    /** How many of the steps that have passed are also the first of another plan. */
    public int stepsSharedWith(CapturePlan other) {
        int step = 0;
        while (step < stop && isSame(plan.step(step), other.step(step))) {
            step++;
        }
        return step;
    }

    /** The user's own {@code equals} has no say. */
    private static boolean isSame(@Nullable Record step, @Nullable Record other) {
        if (step instanceof ObjectStep first && other instanceof ObjectStep second) {
            return first.identical() == second.identical()
                    && first.expected() == second.expected()
                    && first.owner() == second.owner()
                    && first.path().equals(second.path());
        }
        return step != null && step.equals(other);
    }

    /** The arguments, or null if a guard has failed. */
    public @Nullable Arguments arguments() {
        return plan.step(stop) == null ? plan.arguments(objects, scalars, data, views) : null;
    }

    /** Null if none has. */
    @Nullable
    Record failedStep() {
        return plan.step(stop);
    }

    /** The number of the step where the reading has stopped. */
    public int stop() {
        return stop;
    }

    /** A hash of what the guard that has failed found. */
    public long found() {
        Record failed = failedStep();
        if (failed instanceof ObjectStep step) {
            Object object = objects[stop + 1];
            if (object == null || step.identical() == null) {
                // A class's identity hash can take a call into the JVM.
                return object == null ? 0 : object.getClass().getName().hashCode();
            }
            return object instanceof Enum<?> constant ? constant.name().hashCode() : System.identityHashCode(object);
        }
        if (failed instanceof NumberStep step) {
            return step.expected() == null ? 0 : scalars[step.scalar()];
        }
        return failed instanceof TableRule table ? Arrays.deepHashCode(new Object[] {objects[table.array()]}) : 0;
    }

    /** Whether {@link #found} gives only a few hashes for all the kernel objects that fit another plan. */
    public boolean isSettledBy(CapturePlan other) {
        return switch (failedStep()) {
            case ObjectStep step -> step.identical() == null || other.isSpecializedOn(step.path());
            case NumberStep step -> other.isSpecializedOn(step.path());
            case TableRule table -> other.isSpecializedOn(plan.objectSteps[table.array() - 1].path());
            case null, default -> true;
        };
    }
}
