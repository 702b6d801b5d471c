package dev.sugarcube.driver.wgpu;

import dev.sugarcube.DeviceLostException;
import dev.sugarcube.compiler.PassRunner;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.emit.Target;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.build.Builder;
import dev.sugarcube.compiler.ir.source.Site;
import dev.sugarcube.compiler.lower.arithmetic.Arithmetic;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Dispatch;
import dev.sugarcube.driver.Command.Groups;
import dev.sugarcube.driver.Pipeline;
import dev.sugarcube.driver.Span;
import dev.sugarcube.driver.Storage;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Proves that submissions have run. Metal abandons a command buffer that runs too long or needs too much memory, and wgpu
 * takes that for finished. So each pass ends by adding one to a count on the device, and each submission by copying it to
 * the host.
 */
final class CompletionCheck implements AutoCloseable {
    private static final Buffer COUNT = new Buffer(Buffer.FIRST_CAPTURED, Element.INT);
    private static final Site SITE = new Site(new StackTraceElement("Sugarcube", "countPass", null, -1), null);

    private record Receipt(long ticket, int passes, Span onHost) {}

    /** wgpu's buffers start as zeros. */
    final Span count;

    private final Function<Storage.Kind, Storage> allocate;
    private final Pipeline pipeline;
    private final Step countPass;
    private final Queue<Receipt> due = new ConcurrentLinkedQueue<>();
    private final Queue<Span> idle = new ConcurrentLinkedQueue<>();
    private int passes;

    /** The function makes the least storage of a kind. */
    CompletionCheck(Target target, Pipelines pipelines, Function<Storage.Kind, Storage> allocate) {
        this.allocate = allocate;
        Builder ir = new Builder();
        Constant first = Constant.of(0);
        Kernel kernel = new Kernel(
                SITE, Shape.LINE, false, ir.region(() -> ir.store(COUNT, first, ir.plus(ir.load(COUNT, first), 1))));
        Signature signature = Signature.of(kernel, 1);
        this.pipeline =
                pipelines.load(PassRunner.PLAIN.compile(target, kernel, signature, Arithmetic.EXACT, false), signature);
        try {
            this.count = word(Storage.Kind.DEVICE);
        } catch (RuntimeException e) {
            pipeline.close();
            throw e;
        }
        @Nullable Span[] buffers = {null, count};
        this.countPass =
                new Step(new Dispatch(pipeline, new long[Scalar.FIRST_CAPTURED], buffers, new Groups.Counted(1, 1, 1)));
    }

    private Span word(Storage.Kind kind) {
        return new Span(allocate.apply(kind), 0, Integer.BYTES);
    }

    /** Submits the steps of one command buffer, with those that prove them, through the function that gives the ticket. */
    long submit(List<Step> steps, ToLongFunction<List<Step>> queue) {
        List<Step> proven = new ArrayList<>(steps.size() + 2);
        for (int i = 0; i < steps.size(); i++) {
            proven.add(steps.get(i));
            if (isDispatch(steps, i) && !isDispatch(steps, i + 1)) {
                proven.add(countPass);
            }
        }
        // The count must change, or what the staging held before would pass for a receipt.
        if (proven.size() == steps.size()) {
            proven.addFirst(countPass);
        }
        int expected = passes + proven.size() - steps.size();
        Span reused = idle.poll();
        Span onHost = reused != null ? reused : word(Storage.Kind.DOWNLOAD);
        proven.add(new Step(new Copy(count, onHost)));
        long ticket;
        try {
            ticket = queue.applyAsLong(proven);
        } catch (RuntimeException | Error e) {
            onHost.storage().close();
            throw e;
        }
        passes = expected;
        due.add(new Receipt(ticket, expected, onHost));
        return ticket;
    }

    private static boolean isDispatch(List<Step> steps, int index) {
        return index < steps.size() && steps.get(index).command() instanceof Dispatch;
    }

    /** Throws unless the submissions up to one that has completed have all run to their ends. */
    void require(long ticket) {
        for (Receipt next = due.peek(); next != null && next.ticket() <= ticket; next = due.peek()) {
            if (next.onHost().host().get(ValueLayout.JAVA_INT_UNALIGNED, 0) != next.passes()) {
                throw new DeviceLostException(
                        "Metal has abandoned a submission, as it does when one runs too long or needs more memory than"
                                + " the GPU may use");
            }
            idle.add(due.remove().onHost());
        }
    }

    @Override
    public void close() {
        due.forEach(receipt -> receipt.onHost().storage().close());
        idle.forEach(span -> span.storage().close());
        count.storage().close();
        pipeline.close();
    }
}
