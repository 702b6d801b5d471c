package dev.sugarcube.runtime.profile;

import dev.sugarcube.runtime.stream.TaskKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The totals of a trace: a row for each kernel, with the transfers of its plain arrays, and one for each other kind of
 * work.
 */
final class KernelTable {
    private static final String NOT_MEASURED = "not measured";

    private static final class Total {
        long count;
        long measured;
        long nanos;
        long bytes;

        void add(long moreBytes, OptionalLong time) {
            count++;
            bytes += moreBytes;
            measured += time.isPresent() ? 1 : 0;
            nanos += time.orElse(0);
        }

        String time() {
            return count == 0
                    ? ""
                    : measured == 0 ? NOT_MEASURED : (measured < count ? "> " : "") + format((double) nanos);
        }
    }

    private record Row(String name, Total own, Total writes, Total reads) {
        Row(String name) {
            this(name, new Total(), new Total(), new Total());
        }

        List<String> cells() {
            Total transfers = new Total();
            for (Total part : List.of(writes, reads)) {
                transfers.count += part.count;
                transfers.measured += part.measured;
                transfers.nanos += part.nanos;
            }
            return List.of(
                    Long.toString(own.count),
                    own.time(),
                    own.measured == 0 ? "" : format((double) own.nanos / own.measured),
                    writes.count == 0 ? "" : Long.toString(writes.bytes),
                    reads.count == 0 ? "" : Long.toString(reads.bytes),
                    transfers.time(),
                    // A name may come from any class file, and must not steer the terminal.
                    name.replaceAll("\\p{Cc}", "?"));
        }
    }

    private final Map<String, Row> rows = new LinkedHashMap<>();

    void add(@Nullable String kernel, TaskKind work, long bytes, OptionalLong nanos) {
        Row row = rows.computeIfAbsent(kernel != null ? kernel : "(device arrays: " + work + ")", Row::new);
        if (kernel == null || work == TaskKind.LAUNCH) {
            row.own().add(bytes, nanos);
        }
        if (work.crossesToHost()) {
            (work == TaskKind.WRITE ? row.writes() : row.reads()).add(bytes, nanos);
        }
    }

    private static String format(double nanos) {
        return nanos < 1e6
                ? String.format(Locale.ROOT, "%.3f us", nanos / 1e3)
                : String.format(Locale.ROOT, "%.3f ms", nanos / 1e6);
    }

    /** The rows, the longest first. */
    @Override
    public String toString() {
        List<List<String>> lines = new ArrayList<>();
        lines.add(List.of("calls", "time", "mean", "bytes in", "bytes out", "transfers", "kernel"));
        rows.values().stream()
                .sorted(Comparator.comparingLong(row -> -row.own().nanos))
                .forEach(row -> lines.add(row.cells()));
        int[] widths = IntStream.range(0, lines.getFirst().size() - 1)
                .map(column -> lines.stream()
                        .mapToInt(line -> line.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        StringBuilder text = new StringBuilder();
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                text.repeat(' ', widths[column] - line.get(column).length())
                        .append(line.get(column))
                        .append("  ");
            }
            text.append(line.getLast()).append('\n');
        }
        return text.toString();
    }
}
