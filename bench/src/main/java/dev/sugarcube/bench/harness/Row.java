package dev.sugarcube.bench.harness;

import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.function.DoubleFunction;

/** A line of the table, as text. */
public record Row(String work, String ours, String peer, String ratio, String target, String verdict) {
    public static final String NO_GPU = "no GPU";
    private static final String NOT_MEASURED = "not measured";
    private static final String NONE = "-";

    /** Work that moves so many bytes, whose speed should be at least {@code target} times the peer's. */
    public static Row ofBandwidth(
            String work, long bytes, double seconds, String peerName, OptionalDouble peerSeconds, double target) {
        return ofSpeed(work, time -> bandwidth(bytes, time), seconds, peerName, peerSeconds, target);
    }

    /** Long work, whose speed should be at least {@code target} times the peer's. */
    public static Row ofSpeed(String work, double seconds, String peerName, OptionalDouble peerSeconds, double target) {
        return ofSpeed(work, Row::milliseconds, seconds, peerName, peerSeconds, target);
    }

    /** The same, with any figure for a time. */
    public static Row ofSpeed(
            String work,
            DoubleFunction<String> figure,
            double seconds,
            String peerName,
            OptionalDouble peerSeconds,
            double target) {
        String ours = figure.apply(seconds);
        String goal = format(">= %.2fx", target);
        if (peerSeconds.isEmpty()) {
            return new Row(work, ours, peerName, NONE, goal, NOT_MEASURED);
        }
        double ratio = peerSeconds.getAsDouble() / seconds;
        String peer = figure.apply(peerSeconds.getAsDouble()) + " " + peerName;
        return new Row(work, ours, peer, format("%.3fx", ratio), goal, verdict(ratio >= target));
    }

    /** Brief work, whose time should be at most {@code target} times the peer's. */
    public static Row ofLatency(
            String work, double seconds, String peerName, OptionalDouble peerSeconds, double target) {
        String ours = microseconds(seconds);
        String goal = format("<= %.2fx", target);
        if (peerSeconds.isEmpty()) {
            return new Row(work, ours, peerName, NONE, goal, NOT_MEASURED);
        }
        double ratio = seconds / peerSeconds.getAsDouble();
        String peer = microseconds(peerSeconds.getAsDouble()) + " " + peerName;
        return new Row(work, ours, peer, format("%.3fx", ratio), goal, verdict(ratio <= target));
    }

    /** Work over which the heap and the resident set should each grow by at most so many bytes. */
    public static Row ofGrowth(String work, Footprint early, Footprint late, long heapLimit, long residentLimit) {
        String heap = "heap " + change(early.heap(), late.heap());
        String goal = "<= +%d, +%d MiB".formatted(heapLimit >> 20, residentLimit >> 20);
        boolean heapIsFlat = late.heap() - early.heap() <= heapLimit;
        if (early.resident().isEmpty() || late.resident().isEmpty()) {
            return new Row(work, heap, NONE, NONE, goal, heapIsFlat ? "RSS " + NOT_MEASURED : verdict(false));
        }
        long from = early.resident().getAsLong();
        long to = late.resident().getAsLong();
        String ours = heap + ", RSS " + change(from, to);
        return new Row(work, ours, NONE, NONE, goal, verdict(heapIsFlat && to - from <= residentLimit));
    }

    /** Memory that is reserved, which should be at most {@code target} times what is live. */
    public static Row ofOverhead(String work, long reserved, long live, double target) {
        double ratio = (double) reserved / live;
        return new Row(
                work,
                format("%.1f MiB", reserved / 0x1p20),
                format("%.1f MiB live", live / 0x1p20),
                format("%.3fx", ratio),
                format("<= %.2fx", target),
                verdict(ratio <= target));
    }

    /** A time that should differ from another by at most a share of that. */
    public static Row ofAgreement(
            String work, double seconds, String otherName, double otherSeconds, double tolerance) {
        double ratio = seconds / otherSeconds;
        return new Row(
                work,
                microseconds(seconds),
                microseconds(otherSeconds) + " " + otherName,
                format("%.3fx", ratio),
                format("within %.0f%%", 100 * tolerance),
                verdict(Math.abs(ratio - 1) <= tolerance));
    }

    /** Work that should take at most {@code limit} seconds. */
    public static Row ofDuration(String work, double seconds, double limit) {
        return new Row(
                work, format("%.3f s", seconds), NONE, NONE, format("<= %.1f s", limit), verdict(seconds <= limit));
    }

    /** Work that should take at most {@code limit} seconds, and at ten times the size {@code growth} times as long. */
    public static Row ofScaling(String work, double seconds, double secondsAtTenTimes, double limit, double growth) {
        double ratio = secondsAtTenTimes / seconds;
        return new Row(
                work,
                format("%.2f ms", seconds * 1e3),
                format("%.2f ms at 10x the size", secondsAtTenTimes * 1e3),
                format("%.1fx", ratio),
                format("<= %.0f ms", limit * 1e3) + format(", %.0fx", growth),
                verdict(seconds <= limit && ratio <= growth));
    }

    /** The same with no limit on the time itself. */
    public static Row ofScaling(String work, double seconds, double secondsAtTenTimes, double growth) {
        Row row = ofScaling(work, seconds, secondsAtTenTimes, seconds, growth);
        return new Row(work, row.ours, row.peer, row.ratio, format("<= %.0fx", growth), row.verdict);
    }

    /** Code that should be at most {@code target} times the size of some other. */
    public static Row ofCode(String work, long bytes, String otherName, long otherBytes, double target) {
        double ratio = (double) bytes / otherBytes;
        return new Row(
                work,
                format("%.1f KiB", bytes / 0x1p10),
                format("%.1f KiB ", otherBytes / 0x1p10) + otherName,
                format("%.2fx", ratio),
                format("<= %.2fx", target),
                verdict(ratio <= target));
    }

    public static Row withoutResult(String work, String reason) {
        return new Row(work, NONE, NONE, NONE, NONE, reason);
    }

    /** The same figures, only reported. */
    public Row withoutTarget() {
        return new Row(work, ours, peer, ratio, NONE, verdict.equals(NOT_MEASURED) ? verdict : NONE);
    }

    public Row withVerdict(String verdict) {
        return new Row(work, ours, peer, ratio, target, verdict);
    }

    public List<String> cells() {
        return List.of(work, ours, peer, ratio, target, verdict);
    }

    private static String verdict(boolean met) {
        return met ? "met" : "missed";
    }

    public static String bandwidth(long bytes, double seconds) {
        return format("%.1f GB/s", bytes / seconds / 1e9);
    }

    public static String milliseconds(double seconds) {
        return format("%.3f ms", seconds * 1e3);
    }

    public static String microseconds(double seconds) {
        return format("%.2f us", seconds * 1e6);
    }

    private static String change(long fromBytes, long toBytes) {
        return format("%.1f", fromBytes / 0x1p20) + format(" to %.1f MiB", toBytes / 0x1p20);
    }

    private static String format(String pattern, double value) {
        return String.format(Locale.ROOT, pattern, value);
    }
}
