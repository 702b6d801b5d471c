package dev.sugarcube.kernels.stream;

import dev.sugarcube.Launcher;
import dev.sugarcube.kernels.common.Scratch;
import dev.sugarcube.kernels.stream.Cursor.Demand;
import dev.sugarcube.kernels.types.Packing;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import org.jspecify.annotations.Nullable;

/** Runs a pipe, and cuts its batches into windows that a launch can take. They grow while the rest may yet stop. */
final class Windows<E> implements AutoCloseable {
    /** It is never empty, and it serves, like all that its scratch holds, until the next one is asked for. */
    record Window<E>(int size, Emitter<E> emitter, Scratch scratch) {
        void forEach(Launcher on, ObjIntConsumer<E> action) {
            on.forEach(size, position -> emitter.forEach(position, element -> action.accept(element, position)));
        }

        Column<E> store(Launcher on, Packing<E> packing, Scratch memory) {
            Column<E> column = Column.allocate(memory, packing, size);
            forEach(on, (element, position) -> column.set(position, element));
            return column;
        }
    }

    /** Each window costs a round trip to the device. */
    private static final int FIRST = 1 << 10;

    private static final int GROWTH = 8;
    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    private final Launcher on;
    private final Cursor<E> cursor;
    private final int widest;
    private int width;
    private Scratch scratch;
    private @Nullable Batch<E> batch;
    private long done;
    private long offered;

    Windows(Pipe<E> pipe, Demand demand, int widest) {
        this.on = pipe.on();
        this.cursor = pipe.open(demand);
        this.widest = widest;
        // One position of a flatMap may already give all that is wanted.
        this.width = !demand.mayStop() ? widest : pipe.yields() == Emitter.Yield.MANY ? 1 : FIRST;
        this.scratch = new Scratch(on);
    }

    /** Null at the end. */
    @Nullable
    Window<E> next() {
        scratch.close();
        scratch = new Scratch(on);
        while (batch == null || done == batch.size()) {
            batch = cursor.next();
            if (batch == null) {
                return null;
            }
            done = 0;
            offered += Math.min(batch.size(), Integer.MAX_VALUE);
        }
        int size = (int) Math.min(batch.size() - done, Math.min(width, batch.widest()));
        width = (int) Math.min((long) width * GROWTH, widest);
        Emitter<E> emitter = batch.loader().load(done, size, scratch);
        done += size;
        return new Window<>(size, emitter, scratch);
    }

    void forEach(Consumer<Window<E>> action) {
        for (Window<E> window = next(); window != null; window = next()) {
            action.accept(window);
        }
    }

    /** Throws as the JDK does, as soon as the batches show that one array cannot hold them. */
    void requireArraySize() {
        if (offered >= MAX_ARRAY_LENGTH) {
            throw new IllegalArgumentException("Stream size exceeds max array size");
        }
    }

    @Override
    public void close() {
        scratch.close();
        cursor.close();
    }
}
