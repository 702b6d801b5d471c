package dev.sugarcube.driver.wgpu;

import dev.sugarcube.DeviceKind;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.emit.Signature;
import dev.sugarcube.emit.Target;
import dev.sugarcube.emit.wgsl.WgslTarget;
import dev.sugarcube.ir.Element;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An open wgpu device. */
final class WgpuBackend implements Backend {
    private final WgpuDevice device;
    private final WgslTarget target;
    private final Messages validation;
    private final Counters counters = new Counters();
    private final Pipelines pipelines;
    private final BindGroups bindGroups;
    private final ByteCopies copies;
    private final Recorder recorder;
    private final Submissions submissions;

    WgpuBackend(WgpuDevice device, WgslTarget target, DeviceKind kind, int constantsAlignment, Messages validation) {
        this.device = device;
        this.target = target;
        this.validation = validation;
        this.pipelines = new Pipelines(device, constantsAlignment);
        this.bindGroups = new BindGroups(device, counters);
        this.copies = new ByteCopies(
                () -> new CopyKernel(target, pipelines),
                bytes -> new WgpuStorage(device, bindGroups, Storage.Kind.DEVICE, bytes));
        this.recorder = new Recorder(device, bindGroups, counters);
        this.submissions = new Submissions(device, kind);
    }

    Counters counters() {
        return counters;
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public Storage allocate(Storage.Kind kind, Element element, long bytes) {
        return new WgpuStorage(device, bindGroups, kind, bytes);
    }

    @Override
    public Pipeline load(byte[] code, Signature signature) {
        return pipelines.load(code, signature);
    }

    @Override
    public long submit(List<Command> commands) {
        return submissions.submit(recorder.record(copies.legalize(commands)));
    }

    @Override
    public boolean await(long ticket, Duration timeout) {
        return submissions.await(ticket, timeout);
    }

    @Override
    public List<String> takeMessages() {
        List<String> messages = new ArrayList<>(device.trap.takeStrayErrors());
        messages.addAll(validation.take());
        return messages;
    }

    @Override
    public Map<String, Long> handles() {
        return device.handles();
    }

    @Override
    public void close() {
        copies.close();
        recorder.close();
        bindGroups.close();
        pipelines.close();
        submissions.close();
        device.close();
    }
}
