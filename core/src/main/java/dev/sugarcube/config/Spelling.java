package dev.sugarcube.config;

import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;

/** How names are compared and shown. */
final class Spelling {
    private Spelling() {}

    /** Drops case and separators, so that {@code batchSize}, {@code batch-size} and {@code BATCH_SIZE} are one name. */
    static String fold(String name) {
        var folded = new StringBuilder(name.length());
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if ("._- ".indexOf(c) < 0) {
                folded.append(Character.toLowerCase(c));
            }
        }
        return folded.toString();
    }

    static String of(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    /** Turns {@code batchSize} into {@code BATCH_SIZE}. */
    static String asVariable(String name) {
        return name.replaceAll("(?=[A-Z])|\\.", "_").toUpperCase(Locale.ROOT);
    }

    static Key<?> nearestKey(String name) {
        return Collections.min(Key.all(), Comparator.comparingDouble(key -> distance(name, key)));
    }

    /** Whether the name is likelier a misspelt key than something else. */
    static boolean resemblesKey(String name) {
        return distance(name, nearestKey(name)) < 0.3;
    }

    /**
     * Relative to the length, so that short names are not all near each other. A part of a key is near it, as "batch"
     * is.
     */
    private static double distance(String name, Key<?> key) {
        String typed = fold(name);
        String known = fold(key.name());
        return (double) edits(typed, known) / Math.max(typed.length(), known.length())
                - (known.contains(typed) ? 0.5 : 0);
    }

    /** The Levenshtein distance. */
    private static int edits(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 0; i < from.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int replace = diagonal + (from.charAt(i) == to.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[to.length()];
    }
}
