package dev.sugarcube.driver.wgpu;

import dev.sugarcube.driver.Command;
import dev.sugarcube.driver.Command.Copy;
import dev.sugarcube.driver.Command.Fill;
import dev.sugarcube.driver.Span;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Replaces what wgpu refuses: it fills only with zeros, and copies only whole words between different buffers. The rest is
 * left to a kernel, which reaches staging through a scratch buffer.
 */
final class ByteCopies implements AutoCloseable {
    private static final long MIN_SCRATCH_BYTES = 1 << 16;

    private final Supplier<CopyKernel> compiler;
    private final LongFunction<WgpuStorage> allocator;
    private final List<WgpuStorage> outgrown = new ArrayList<>();
    private @Nullable CopyKernel kernel;
    private @Nullable WgpuStorage scratch;

    ByteCopies(Supplier<CopyKernel> compiler, LongFunction<WgpuStorage> allocator) {
        this.compiler = compiler;
        this.allocator = allocator;
    }

    /** The result is good until the next call. */
    List<Command> legalize(List<Command> commands) {
        closeOutgrown();
        List<Command> legal = new ArrayList<>(commands.size());
        for (Command command : commands) {
            if (command instanceof Copy(var from, var to)) {
                copy(from, to, legal);
            } else if (command instanceof Fill(var span, var word) && word != 0) {
                legal.add(kernel().fill(span, word));
            } else {
                legal.add(command);
            }
        }
        return legal;
    }

    private void copy(Span from, Span to, List<Command> out) {
        boolean aligned = (from.offset() | to.offset()) % Integer.BYTES == 0;
        if (WgpuStorage.of(to).isStaging()) {
            // Staging is padded to whole words, so a download may bring a few bytes too many.
            Span source = aligned ? from : scratch(from.bytes());
            if (!aligned) {
                out.add(kernel().copy(from, source));
            }
            out.add(new Copy(CopyKernel.wholeWords(source), CopyKernel.wholeWords(to)));
            return;
        }
        long direct =
                aligned && !from.storage().equals(to.storage()) ? from.bytes() / Integer.BYTES * Integer.BYTES : 0;
        if (direct > 0) {
            out.add(new Copy(from.slice(0, direct), to.slice(0, direct)));
        }
        long rest = from.bytes() - direct;
        if (rest > 0) {
            Span source = from.slice(direct, rest);
            if (WgpuStorage.of(from).isStaging()) {
                Span staged = source;
                source = scratch(rest);
                out.add(new Copy(CopyKernel.wholeWords(staged), CopyKernel.wholeWords(source)));
            }
            out.add(kernel().copy(source, to.slice(direct, rest)));
        }
    }

    private CopyKernel kernel() {
        if (kernel == null) {
            kernel = compiler.get();
        }
        return kernel;
    }

    private Span scratch(long bytes) {
        if (scratch == null || scratch.bytes() < bytes) {
            WgpuStorage larger = allocator.apply(Math.max(MIN_SCRATCH_BYTES, Long.highestOneBit(2 * bytes - 1)));
            if (scratch != null) {
                outgrown.add(scratch);
            }
            scratch = larger;
        }
        return new Span(scratch, 0, bytes);
    }

    private void closeOutgrown() {
        outgrown.forEach(WgpuStorage::close);
        outgrown.clear();
    }

    /** Frees the scratch buffer. */
    void trim() {
        closeOutgrown();
        if (scratch != null) {
            scratch.close();
            scratch = null;
        }
    }

    @Override
    public void close() {
        trim();
        if (kernel != null) {
            kernel.close();
        }
    }
}
