package dev.sugarcube.driver.cuda;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.emit.ptx.PtxEntry;
import dev.sugarcube.compiler.emit.ptx.PtxTarget;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.driver.Assembler;
import dev.sugarcube.driver.Backend;
import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Recording;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import dev.sugarcube.driver.Timestamps;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** An open GPU: its primary context, and streams of its own. */
final class CudaBackend implements Backend, Assembler {
    private final Context context;
    private final PtxTarget target;
    private final int multiprocessors;
    private final Memory memory;
    private final Kernels kernels;
    private final Submissions submissions;

    /** The context is current. */
    CudaBackend(Context context, PtxTarget target, int multiprocessors) {
        this.context = context;
        this.target = target;
        this.multiprocessors = multiprocessors;
        this.kernels = new Kernels(context.cuda());
        this.submissions = new Submissions(context, kernels);
        this.memory = new Memory(context, submissions::awaitForeignWork);
    }

    @Override
    public Target target() {
        return target;
    }

    @Override
    public Storage allocate(Storage.Kind kind, Element element, long bytes) {
        return context.call(() -> memory.allocate(kind, bytes));
    }

    @Override
    public Span borrow(long address, long bytes) {
        return context.call(() -> memory.borrow(address, bytes));
    }

    @Override
    public Assembler assembler() {
        return this;
    }

    @Override
    public byte[] assemble(byte[] code, Signature signature) {
        return context.call(() -> Cubins.assemble(context.cuda(), code, signature.name()));
    }

    @Override
    public Pipeline load(byte[] code, Signature signature) {
        return load(code, assemble(code, signature), signature);
    }

    @Override
    public Pipeline load(byte[] code, byte[] machineCode, Signature signature) {
        PtxEntry entry = PtxEntry.of(code, signature);
        return context.call(
                () -> new CudaPipeline(context, machineCode, entry, signature, multiprocessors, submissions::forget));
    }

    @Override
    public long submit(List<Command> commands) {
        return context.call(() -> submissions.submit(commands));
    }

    @Override
    public Recording prebuild(List<Command> commands) {
        return context.call(() -> CudaRecording.of(context, kernels, commands));
    }

    @Override
    public Timestamps timestamps() {
        return new Timestamps(1, Integer.MAX_VALUE, false, Clock.Slots::new);
    }

    @Override
    public void trim() {
        context.cleanUp(submissions::trim);
    }

    @Override
    public boolean await(long ticket, Duration timeout) {
        return context.call(() -> submissions.await(ticket, timeout));
    }

    @Override
    public Map<String, Long> handles() {
        return Map.of(
                "device", (long) context.device(), "context", context.handle(), "stream", submissions.lendStream());
    }

    /** CUDA has no barrier between streams, and one would hold up a transfer for unrelated kernels. */
    @Override
    public boolean needsBarriers() {
        return false;
    }

    @Override
    public boolean pausesBetweenSubmissions() {
        return false;
    }

    @Override
    public void followForeignWork() {
        submissions.followForeignWork();
    }

    @Override
    public void close() {
        context.cleanUp(submissions::close);
        context.release();
    }
}
