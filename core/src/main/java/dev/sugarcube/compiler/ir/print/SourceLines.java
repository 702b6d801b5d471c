package dev.sugarcube.compiler.ir.print;

import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Follows the user's Java line through the statements that a printer visits, to mark where it changes. */
public final class SourceLines {
    /** The code that the user did not write. A lambda's own class has another name in every run. */
    private static final Pattern LIBRARY = Pattern.compile(
            "(java|jdk|sun|dev\\.sugarcube\\.(routines\\.(math|jdk|values)|compiler\\.frontend))\\..*|dev\\.sugarcube\\.[^.]+|.*\\$\\$Lambda.*");

    private static final Pattern UNSAFE = Pattern.compile("[^\\p{L}\\p{N}_$.-]");

    private final Map<String, Boolean> isLibrary = new HashMap<>();
    private final boolean marks;
    private final @Nullable String onlyFile;
    private @Nullable StackTraceElement current;
    private @Nullable Site lastSite;

    private SourceLines(boolean marks, @Nullable String onlyFile) {
        this.marks = marks;
        this.onlyFile = onlyFile;
    }

    /** Marks nothing, so that code which only moves in its file compiles to the same bytes. */
    public static SourceLines none() {
        return new SourceLines(false, null);
    }

    public static SourceLines all() {
        return new SourceLines(true, null);
    }

    /** Counts code of other files to the line of this one that calls it. */
    public static SourceLines within(String file) {
        return new SourceLines(true, file);
    }

    /** The frame to mark before the statement, unless the last mark still holds. */
    public Optional<StackTraceElement> before(Stmt stmt) {
        StackTraceElement frame = marks ? frameOf(stmt) : null;
        if (frame == null || frame.equals(current)) {
            return Optional.empty();
        }
        current = frame;
        return Optional.of(frame);
    }

    /** Whether the class is the JDK's, the API's or a routine's. */
    public static boolean isLibrary(String className) {
        return LIBRARY.matcher(className).matches();
    }

    /** As in {@code Blur.java:41}. */
    public static String describe(StackTraceElement frame) {
        return fileOf(frame) + (frame.getLineNumber() < 0 ? "" : ":" + frame.getLineNumber());
    }

    /** The source file, or else the class, without any character that could end a comment or a string. */
    public static String fileOf(StackTraceElement frame) {
        return UNSAFE.matcher(Objects.requireNonNullElse(frame.getFileName(), frame.getClassName()))
                .replaceAll("_");
    }

    private @Nullable StackTraceElement frameOf(Stmt stmt) {
        Site site = switch (stmt) {
            case Let let -> let.site();
            case Store store -> store.site();
            case Barrier barrier -> barrier.site();
            case Invoke call -> call.site();
            case Fail fail -> fail.failure().site();
            default -> Site.GENERATED;
        };
        if (site.equals(lastSite) || site.equals(Site.GENERATED)) {
            return null;
        }
        lastSite = site;
        return site.calls().stream()
                .filter(frame -> onlyFile != null
                        ? fileOf(frame).equals(onlyFile)
                        : !isLibrary.computeIfAbsent(frame.getClassName(), SourceLines::isLibrary))
                .findFirst()
                .orElse(null);
    }
}
