package dev.sugarcube.bench.harness;

import java.util.ArrayList;
import java.util.List;

/** Lays rows out as a Markdown table that also lines up in a terminal. */
public final class Table {
    private static final List<String> HEADINGS = List.of("Work", "Ours", "Peer", "Ratio", "Target", "Result");

    private Table() {}

    public static String of(List<Row> rows) {
        List<List<String>> lines = new ArrayList<>(List.of(HEADINGS));
        rows.forEach(row -> lines.add(row.cells()));
        return ofCells(lines);
    }

    /** Takes the headings, then the other lines. */
    public static String ofCells(List<List<String>> cellsByLine) {
        List<List<String>> lines = new ArrayList<>(cellsByLine);
        int[] widths = new int[lines.getFirst().size()];
        List<String> rule = new ArrayList<>();
        for (int column = 0; column < widths.length; column++) {
            for (List<String> cells : lines) {
                widths[column] = Math.max(widths[column], cells.get(column).length());
            }
            rule.add("-".repeat(widths[column]));
        }
        lines.add(1, rule);

        var text = new StringBuilder();
        for (List<String> cells : lines) {
            for (int column = 0; column < widths.length; column++) {
                String cell = cells.get(column);
                text.append("| ").append(cell).repeat(' ', widths[column] - cell.length() + 1);
            }
            text.append("|\n");
        }
        return text.toString();
    }
}
