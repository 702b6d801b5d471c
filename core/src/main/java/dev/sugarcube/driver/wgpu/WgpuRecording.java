package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Recording;
import java.util.List;

/** A command buffer of wgpu's runs only once, so this keeps all that encoding one needs, out of the caches' reach. */
record WgpuRecording(List<Step> steps, Bindings bindings) implements Recording {
    static WgpuRecording of(List<Command> legal, WgpuDevice device, Counters counters) {
        Bindings bindings = new Bindings(device, new BindGroups(device, counters, Integer.MAX_VALUE), counters, 1);
        try {
            List<Step> unbound = Step.partsOf(legal).getFirst();
            List<Step> steps = unbound.stream()
                    .map(step -> step.command() instanceof Dispatch dispatch
                            ? bindings.bind(dispatch, unbound.size())
                            : step)
                    .toList();
            bindings.upload();
            return new WgpuRecording(steps, bindings);
        } catch (RuntimeException | Error e) {
            bindings.close();
            throw e;
        }
    }

    @Override
    public void close() {
        bindings.close();
    }
}
