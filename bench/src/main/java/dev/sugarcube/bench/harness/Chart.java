package dev.sugarcube.bench.harness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Draws, as an SVG, a bar for each line of a {@link Table} that gives a driver's speed as a multiple of PyTorch's. */
public final class Chart {
    public static final String COMMAND = "chart";

    private static final Pattern WORK = Pattern.compile("(.+), (cuda|vulkan|wgpu)(:\\d+)?");
    private static final Pattern SPEED = Pattern.compile("[\\d.]+ (GB/s|TFLOP/s|ms) PyTorch.*");
    private static final Pattern RATIO = Pattern.compile("(?:>= )?(\\d+(?:\\.\\d+)?)x");
    private static final List<String> DRIVERS = List.of("cuda", "vulkan", "wgpu");
    /** Colours that stay apart for the colour-blind. */
    private static final List<String> COLOURS = List.of("#0072b2", "#e69f00", "#009e73");

    private static final int WIDTH = 880;
    private static final int LEFT = 320;
    private static final int TOP = 56;
    private static final int BAR = 12;
    private static final int GAP = 8;
    private static final int PIXELS_PER_RATIO = 250;
    /** Longer bars are cut off, so that one outlier does not flatten the rest. */
    private static final double MAX_RATIO = 2;

    private record Bar(int driver, double ratio, OptionalDouble target) {}

    private final StringBuilder svg = new StringBuilder();

    private Chart() {}

    /** Other lines are passed over. Empty if there are only such. */
    public static Optional<String> of(List<String> lines) {
        Map<String, List<Bar>> byWork = new LinkedHashMap<>();
        for (String line : lines) {
            List<String> cells = Arrays.stream(line.split("\\|", -1))
                    .skip(1)
                    .map(String::strip)
                    .toList();
            Matcher work = WORK.matcher(cells.size() < 6 ? "" : cells.getFirst());
            if (work.matches() && SPEED.matcher(cells.get(2)).matches()) {
                ratio(cells.get(3))
                        .ifPresent(ratio -> byWork.computeIfAbsent(work.group(1), _ -> new ArrayList<>())
                                .add(new Bar(DRIVERS.indexOf(work.group(2)), ratio, ratio(cells.get(4)))));
            }
        }
        return byWork.isEmpty() ? Optional.empty() : Optional.of(new Chart().draw(byWork));
    }

    private static OptionalDouble ratio(String cell) {
        Matcher ratio = RATIO.matcher(cell);
        return ratio.matches() ? OptionalDouble.of(Double.parseDouble(ratio.group(1))) : OptionalDouble.empty();
    }

    private String draw(Map<String, List<Bar>> byWork) {
        int bottom = TOP
                + byWork.values().stream()
                        .mapToInt(bars -> bars.size() * BAR + GAP)
                        .sum();
        add(
                "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" font-family=\"sans-serif\" font-size=\"12\">",
                WIDTH, bottom + GAP);
        add("<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>");
        legend();
        for (double ratio = 0; ratio <= MAX_RATIO; ratio += 0.5) {
            line(xOf(ratio), TOP - 4, bottom, ratio == 1 ? "#777" : "#ddd");
            text(xOf(ratio), TOP - 10, "middle", 12, String.format(Locale.ROOT, "%.1f&#215;", ratio));
        }
        int y = TOP;
        for (Map.Entry<String, List<Bar>> work : byWork.entrySet()) {
            List<Bar> bars = work.getValue().stream()
                    .sorted(Comparator.comparingInt(Bar::driver))
                    .toList();
            String name = work.getKey().replace("&", "&amp;").replace("<", "&lt;");
            text(LEFT - GAP, y + bars.size() * BAR / 2 + 4, "end", 12, name);
            for (Bar bar : bars) {
                bar(bar, y);
                y += BAR;
            }
            y += GAP;
        }
        return svg + "</svg>\n";
    }

    private void legend() {
        text(LEFT - GAP, 22, "end", 14, "Speed as a multiple of PyTorch's");
        int x = LEFT;
        for (int driver = 0; driver < DRIVERS.size(); driver++, x += 90) {
            box(x, 12, BAR, driver);
            text(x + BAR + 4, 22, "start", 12, DRIVERS.get(driver));
        }
        line(x, 12, 12 + BAR, "black");
        text(x + 6, 22, "start", 12, "target");
    }

    private void bar(Bar bar, int y) {
        box(LEFT, y, xOf(bar.ratio()) - LEFT, bar.driver());
        double target = bar.target().orElse(0);
        if (target > 0 && target <= MAX_RATIO) {
            line(xOf(target), y, y + BAR - 1, "black");
        }
        String label = String.format(Locale.ROOT, bar.ratio() > MAX_RATIO ? "&#8594; %.2f" : "%.2f", bar.ratio());
        text(xOf(Math.max(bar.ratio(), target)) + 4, y + BAR - 3, "start", 10, label);
    }

    private static int xOf(double ratio) {
        return LEFT + (int) Math.round(Math.min(ratio, MAX_RATIO) * PIXELS_PER_RATIO);
    }

    private void box(int x, int y, int width, int driver) {
        add(
                "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>",
                x, y, width, BAR - 1, COLOURS.get(driver));
    }

    private void line(int x, int top, int bottom, String colour) {
        add("<path d=\"M%d %dV%d\" stroke=\"%s\"/>", x, top, bottom, colour);
    }

    private void text(int x, int y, String anchor, int size, String markup) {
        add("<text x=\"%d\" y=\"%d\" text-anchor=\"%s\" font-size=\"%d\">%s</text>", x, y, anchor, size, markup);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
