package dev.sugarcube.driver.wgpu;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.wgsl.WgslTarget;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.AdapterKind;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.Timestamps;
import dev.sugarcube.headroom.Headroom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An open wgpu device. */
final class WgpuBackend implements Backend {
    private final WgpuDevice device;
    private final WgslTarget target;
    private final Messages validation;
    private final Counters counters = new Counters();
    private final Pipelines pipelines;
    private final BindGroups bindGroups;
    private final ByteCopies copies;
    private final Bindings bindings;
    private final StepEncoder encoder;
    private final boolean isMetal;
    private final Submissions submissions;
    private boolean hasSubmittedSome;
    private final @Nullable CompletionCheck completionCheck;

    WgpuBackend(
            WgpuDevice device,
            WgslTarget target,
            AdapterKind kind,
            boolean isMetal,
            int constantsAlignment,
            Messages validation) {
        this.isMetal = isMetal;
        this.device = device;
        this.target = target;
        this.validation = validation;
        this.pipelines = new Pipelines(device, constantsAlignment);
        this.bindGroups = new BindGroups(device, counters, BindGroups.CAPACITY);
        this.copies = new ByteCopies(
                () -> Headroom.withAmpleStack(() -> new CopyKernel(target, pipelines)),
                bytes -> new WgpuStorage(device, bindGroups, Storage.Kind.DEVICE, bytes));
        this.bindings = new Bindings(device, bindGroups, counters, ConstantsCache.MIN_SLOTS);
        this.encoder = new StepEncoder(device, bindings, counters);
        this.submissions = new Submissions(device, kind);
        try {
            this.completionCheck = isMetal
                    ? new CompletionCheck(target, pipelines, use -> allocate(use, Element.INT, Storage.LEAST_BYTES))
                    : null;
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Nullable
    CompletionCheck completionCheck() {
        return completionCheck;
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
        long ticket = 0;
        hasSubmittedSome = false;
        for (List<Step> part : Step.partsOf(copies.legalize(commands))) {
            ticket = completionCheck == null ? enqueue(part) : completionCheck.submit(part, this::enqueue);
        }
        return ticket;
    }

    private long enqueue(List<Step> steps) {
        long commandBuffer = encoder.record(steps);
        hasSubmittedSome = true;
        return submissions.submit(commandBuffer);
    }

    @Override
    public boolean mayHaveSubmittedSome() {
        return hasSubmittedSome;
    }

    @Override
    public Recording prebuild(List<Command> commands) {
        return WgpuRecording.of(copies.legalize(commands), device, counters);
    }

    /** wgpu tracks the use of each buffer, and places its own. */
    @Override
    public boolean needsBarriers() {
        return false;
    }

    @Override
    public @Nullable Timestamps timestamps() {
        return WgpuQuerySet.clockOf(device, bindGroups, isMetal);
    }

    @Override
    public void trim() {
        bindings.close();
        copies.trim();
        // wgpu frees what has been released only when it is polled.
        device.poll();
    }

    @Override
    public boolean await(long ticket, Duration timeout) {
        boolean hasCompleted = submissions.await(ticket, timeout);
        if (hasCompleted && completionCheck != null) {
            completionCheck.require(ticket);
        }
        return hasCompleted;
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
        if (completionCheck != null) {
            completionCheck.close();
        }
        copies.close();
        bindings.close();
        pipelines.close();
        submissions.close();
        device.close();
    }
}
