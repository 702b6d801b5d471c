package dev.sugarcube.runtime.launch;

import dev.sugarcube.KernelCompileException;
import dev.sugarcube.compiler.Specializer;
import dev.sugarcube.compiler.Variant;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.runtime.array.DeviceArrays;
import dev.sugarcube.runtime.stream.Task;
import java.util.Collections;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Picks the launches on one device that run watched, among those whose verdict leaves a race in doubt. */
final class Watches {
    private final DeviceArrays device;
    private final KernelLoader loader;
    private final Map<Variant, WatchSchedule> schedules = Collections.synchronizedMap(new WeakHashMap<>());

    Watches(DeviceArrays device, KernelLoader loader) {
        this.device = device;
        this.loader = loader;
    }

    /** Counts a launch, and returns null unless it is to be watched. It may wait for an earlier launch's outcome. */
    WatchSchedule.@Nullable Turn next(Variant variant, Arguments arguments) {
        WatchSchedule schedule = scheduleOf(variant);
        long elements = 0;
        for (int i = 0; i < schedule.buffers.size(); i++) {
            elements += Watch.lengthOf(arguments.array(schedule.buffers.get(i)));
        }
        var size = new WatchSchedule.Size(LaunchSize.items(arguments.scalars()), elements);
        if (!device.runsLambdas() && schedule.skips(size)) {
            return null;
        }
        Task earlier = schedule.toAwait(size);
        // A tuner may yet drop what it holds back.
        if (earlier != null && !device.lock().call(earlier::isHeldBack)) {
            device.scheduler().await(earlier);
        }
        return schedule.next(size, device.runsLambdas());
    }

    /** Compiles the variant and its watched twin, and returns that, or null if the device refuses it. */
    @Nullable
    Variant compile(Specializer program, Variant variant, Arguments arguments) {
        WatchSchedule schedule = scheduleOf(variant);
        if (schedule.isAbandoned()) {
            return null;
        }
        // Whatever refuses the kernel itself does so at its first launch.
        loader.acquire(variant, arguments).release();
        try {
            Variant watched = variant.watched(program.conflicts().accesses(), arguments.scalars().length);
            loader.acquire(watched, arguments).release();
            return watched;
        } catch (KernelCompileException e) {
            // The kernel itself is within the device's limits, so it must run.
            schedule.abandon();
            System.getLogger("dev.sugarcube")
                    .log(
                            System.Logger.Level.WARNING,
                            "Races in " + variant.kernel().site().frame() + " are not looked for on " + device
                                    + ", since the code that would watch it is refused: " + e.getMessage());
            return null;
        }
    }

    private WatchSchedule scheduleOf(Variant variant) {
        return schedules.computeIfAbsent(variant, WatchSchedule::new);
    }
}
