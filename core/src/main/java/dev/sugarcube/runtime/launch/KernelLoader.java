package dev.sugarcube.runtime.launch;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.GridKernel;
import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.frontend.Programs;
import dev.sugarcube.compiler.frontend.Translator;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.abi.Extent;
import dev.sugarcube.compiler.ir.matrix.FragmentLayout;
import dev.sugarcube.compiler.ir.matrix.Fragments;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.config.Config;
import dev.sugarcube.config.Key;
import dev.sugarcube.driver.Limits;
import dev.sugarcube.headroom.Headroom;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.cache.Compiler;
import dev.sugarcube.runtime.cache.Executable;
import dev.sugarcube.runtime.cache.Executables;
import dev.sugarcube.runtime.events.HostEvent;
import dev.sugarcube.runtime.events.HostEvents;
import dev.sugarcube.runtime.stream.TaskStream;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Gives launches their executables. Before it compiles one, it probes the device for what the code assumes of it. */
final class KernelLoader {
    private final DeviceArrays device;
    private final Limits limits;
    private final HostEvents events;
    private final Programs<Specializer> programs;
    private final Compiler compiler;
    private final Executables executables;
    private final ReentrantLock probing = new ReentrantLock();
    private final SubgroupProbe subgroups = new SubgroupProbe(this::launchGroup);
    private @Nullable Arithmetic arithmetic;

    KernelLoader(
            DeviceArrays device,
            Limits limits,
            HostEvents events,
            Programs<Specializer> programs,
            Compiler compiler,
            Config config) {
        this.device = device;
        this.limits = limits;
        this.events = events;
        this.programs = programs;
        this.compiler = compiler;
        this.executables = new Executables(config.get(Key.MAX_PIPELINES), config.get(Key.PIPELINE_MEMORY));
    }

    /** The variant's executable, with a reference that the caller must release. */
    Executable acquire(Variant wanted, Arguments arguments) {
        // The fault record takes one buffer.
        Variant variant = wanted.effects().size() >= limits.maxBuffers()
                        && device.backend().target().bindsStorages()
                ? wanted.withSharedBindings(SharedBindings.of(wanted.effects(), arguments))
                : wanted;
        Executable cached = executables.find(variant);
        if (cached != null) {
            return cached;
        }
        Headroom.requireLesserStack();
        if (compiler.assumesSubgroups(variant)) {
            subgroups.require(variant.kernel());
        }
        return compile(variant, this::arithmetic);
    }

    private Executable compile(Variant variant, Supplier<Arithmetic> assumed) {
        device.lock().retain();
        try {
            return executables.acquire(variant, () -> {
                HostEvent event = events.begin(HostEvent.Kind.COMPILE);
                Executable executable = compiler.compile(variant, assumed);
                event.end(variant.kernel().site().frame(), 1);
                return executable;
            });
        } catch (DeviceLostException e) {
            throw device.scheduler().queue().lose(e);
        } catch (StackOverflowError _) {
            throw Translator.tooDeep(variant.kernel().site());
        } finally {
            device.lock().release();
        }
    }

    private Arithmetic arithmetic() {
        probing.lock();
        try {
            if (arithmetic == null) {
                arithmetic = ArithmeticProbe.measure(
                        device.backend().target().features(),
                        (probe, items) -> launchProbe(probe, Shape.LINE, Extent.of(items, 1)));
            }
            return arithmetic;
        } finally {
            probing.unlock();
        }
    }

    /** Finds a layout that the front end has asked for. */
    void measure(Fragments fragments, MatrixFormat sums) {
        Optional<FragmentLayout> layout = FragmentProbe.measure(fragments, sums, this::launchGroup);
        fragments.layouts().note(sums, layout);
        if (layout.isEmpty()) {
            System.getLogger("dev.sugarcube")
                    .log(
                            System.Logger.Level.WARNING,
                            "This driver holds the " + sums
                                    + " sums of a cooperative matrix in an unknown way, so tiles cannot use its"
                                    + " matrix units for them.\nFix: set matrixUnits=none, which gives the ready kernels plans that"
                                    + " suit that; and please report the device.");
        }
    }

    private void launchGroup(GridKernel probe, Shape shape) {
        launchProbe(probe, shape, new Extent(shape.groupSize(), 1, 1, 1));
    }

    private void launchProbe(Object probe, Shape shape, Extent extent) {
        LaunchRequest request = LaunchRequest.plain(probe, shape, extent);
        Programs.Bound<Specializer> bound = request.bind(programs, programs.views());
        Variant variant = bound.program().select(bound.arguments().scalars(), true);
        new Launch(device, limits, TaskStream.internal(), request, variant, bound.arguments())
                .run(compile(variant, () -> Arithmetic.EXACT), null);
    }

    void close() {
        executables.clear();
        compiler.close();
    }
}
