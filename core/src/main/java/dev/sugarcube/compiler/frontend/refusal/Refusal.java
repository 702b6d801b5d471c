package dev.sugarcube.compiler.frontend.refusal;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import java.lang.constant.ConstantDescs;
import java.util.Set;

/** Why some Java cannot be compiled. The evaluation catches it and adds where that Java is. */
public final class Refusal extends RuntimeException {

    private static final long serialVersionUID = 1;

    private static final String CANNOT = "A kernel cannot ";
    private static final String NEEDS_JVM = ", which needs the JVM";

    private final String problem;
    private final String fix;

    /** Whether the problem is worth telling even where it lies deep in a library. */
    private final boolean isOwnCause;

    public Refusal(String problem, String fix) {
        this(problem, fix, false);
    }

    private Refusal(String problem, String fix, boolean isOwnCause) {
        super(problem, null, false, false);
        this.problem = problem;
        this.fix = fix;
        this.isOwnCause = isOwnCause;
    }

    public static Refusal tooLarge(String problem, String fix) {
        return new Refusal(problem, fix, true);
    }

    public static Refusal withoutNativeAccess(String what) {
        return new Refusal("Without native access, a kernel cannot " + what, fixForNativeAccess(), true);
    }

    public static String fixForNativeAccess() {
        Module own = Refusal.class.getModule();
        return "start java with --enable-native-access=" + (own.isNamed() ? own.getName() : "ALL-UNNAMED") + ".";
    }

    public static Refusal string() {
        return new Refusal(
                "A kernel cannot inspect a String that it builds: it can only join one with +, to print it or as an"
                        + " exception's message",
                "store the numbers in an array, and make the text on the host.",
                true);
    }

    /** One that is told as it is, however deep in a library it arises. */
    public static Refusal ownCause(String problem, String fix) {
        return new Refusal(problem, fix, true);
    }

    public static Refusal sharedGenerator() {
        return new Refusal(
                "A kernel cannot draw from a captured random generator, or make one without a seed: its items would race on the seed",
                "make one in the kernel with a seed for each item, as in new SplittableRandom(seed + i), or use Philox, in sugarcube-kernels.",
                true);
    }

    public static Refusal race(String problem) {
        return new Refusal(problem, Workarounds.FOR_RACE);
    }

    public boolean isOwnCause() {
        return isOwnCause;
    }

    /** Whether the code would change something that the host can see. */
    public boolean isAboutWrite() {
        return fix.equals(Workarounds.FOR_RACE);
    }

    public static Refusal needsJvm(String method) {
        return new Refusal(CANNOT + "call " + method + NEEDS_JVM, Workarounds.to(method));
    }

    /** For a call on the host, which is in no kernel. */
    public IllegalArgumentException toArgumentError() {
        return new IllegalArgumentException(problem + ".\nFix: " + fix);
    }

    /** The same as {@link #at(Site)}, and likewise for the user's call of a dependency, given the classes that were inlined. */
    public Diagnostic at(Site site, Set<Class<?>> classes) {
        Diagnostic inner = at(site);
        Site entry = Libraries.entryToDependency(inner.site(), classes);
        if (entry == null || !inner.problem().startsWith(CANNOT)) {
            return inner;
        }
        boolean constructs = entry.frame().getMethodName().equals(ConstantDescs.INIT_NAME);
        String owner = entry.frame().getClassName();
        String use = constructs
                ? "make a " + owner
                : "call " + owner + "." + entry.frame().getMethodName();
        return new Diagnostic(
                CANNOT + use + ", which would have to " + inner.problem().substring(CANNOT.length()) + " (at "
                        + SourceLines.describe(inner.site().frame()) + ")",
                requireNonNull(entry.caller()),
                isAboutWrite() && problem.contains("captured field")
                        ? "make that object in the kernel, so that each item has its own."
                        : constructs ? "make it before the launch and capture it." : Workarounds.OTHERWISE);
    }

    /** Speaks of the user's call where the trouble lies deep in the JDK, in Kotlin's library or in the runtime. */
    public Diagnostic at(Site site) {
        if (Libraries.isSubstitute(site) && site.caller() != null) {
            return at(site.caller());
        }
        Site library = Libraries.entryTo(site);
        if (library == null) {
            return new Diagnostic(problem, site, fix);
        }
        String method = library.frame().getClassName() + "." + library.frame().getMethodName();
        Refusal shown = isOwnCause
                ? this
                : problem.endsWith(NEEDS_JVM)
                                || !problem.startsWith(CANNOT)
                                || Libraries.HOST_API.contains(library.frame().getClassName())
                        ? needsJvm(method)
                        : new Refusal(
                                CANNOT + "call " + method + ", which would have to "
                                        + problem.substring(CANNOT.length()),
                                Workarounds.to(method));
        return new Diagnostic(shown.problem, requireNonNull(library.caller()), shown.fix);
    }

    public static Refusal synchronization(String what) {
        return new Refusal(
                "A kernel cannot " + what,
                "let each item write only its own elements, and combine them in another launch.");
    }
}
