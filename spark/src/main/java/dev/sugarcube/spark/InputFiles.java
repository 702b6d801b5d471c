package dev.sugarcube.spark;

import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Keeps {@code input_file_name()} and its kin right for rows that have waited in a batch. They ask which block of which
 * file the thread is reading, and by then the source may be in another.
 */
final class InputFiles {
    private record Block(int firstRow, UTF8String path, long start, long length) {
        static Block current(int firstRow) {
            return new Block(
                    firstRow,
                    InputFileBlockHolder.getInputFilePath(),
                    InputFileBlockHolder.getStartOffset(),
                    InputFileBlockHolder.getLength());
        }

        void makeCurrent() {
            if (start < 0) {
                InputFileBlockHolder.unset();
            } else {
                InputFileBlockHolder.set(path.toString(), start, length);
            }
        }
    }

    private final Queue<Block> waiting = new ArrayDeque<>();
    private @Nullable UTF8String lastPath;
    private int nextBlockAt;

    /** Where the source is, while another block is shown in its place. */
    private @Nullable Block ofSource;

    /** Notes the block of a batch's row, which the source has just given. */
    @SuppressWarnings("ReferenceEquality") // Each block has a path object of its own, also within one file.
    void record(int row) {
        UTF8String path = InputFileBlockHolder.getInputFilePath();
        if (row == 0 || path != lastPath) {
            waiting.add(Block.current(row));
            lastPath = path;
        }
    }

    /** Makes a row's block the thread's. The rows must come in their order. */
    @SuppressWarnings("ReferenceEquality")
    void show(int row) {
        if (row != 0 && row != nextBlockAt) {
            return;
        }
        Block block = waiting.remove();
        nextBlockAt = waiting.isEmpty() ? 0 : waiting.element().firstRow();
        if (block.path() != InputFileBlockHolder.getInputFilePath()) {
            if (ofSource == null) {
                ofSource = Block.current(row);
            }
            block.makeCurrent();
        }
    }

    void returnToSource() {
        if (ofSource != null) {
            ofSource.makeCurrent();
            ofSource = null;
        }
    }
}
