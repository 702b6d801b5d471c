package dev.sugarcube.compiler.frontend.refusal;

import dev.sugarcube.compiler.frontend.Program;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.intrinsics.KotlinCalls;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.regex.Pattern;

/** Why some Java cannot be compiled. The evaluation catches it and adds where that Java is. */
public final class Refusal extends RuntimeException {
    private static final Pattern HOST_SIDE =
            Pattern.compile("dev\\.sugarcube\\.(Launcher|Device|DeviceStream|Graph|(runtime|headroom)\\..*)");

    private static final long serialVersionUID = 1;

    private final String problem;
    private final String fix;
    private final boolean aboutSize;

    public Refusal(String problem, String fix) {
        this(problem, fix, false);
    }

    private Refusal(String problem, String fix, boolean aboutSize) {
        super(problem, null, false, false);
        this.problem = problem;
        this.fix = fix;
        this.aboutSize = aboutSize;
    }

    public static Refusal tooLarge(String problem, String fix) {
        return new Refusal(problem, fix, true);
    }

    public static Refusal string() {
        return new Refusal(
                "A kernel cannot inspect a String: it can only join one with +, to print it or as an exception's message",
                "store the numbers in an array, and make the text on the host.");
    }

    public static Refusal race(String problem) {
        return new Refusal(problem, Program.RACE_FIX);
    }

    public static Refusal needsJvm(String method) {
        return new Refusal("A kernel cannot call " + method + ", which needs the JVM", Workarounds.to(method));
    }

    /** Speaks of the user's call where the trouble lies deep in the JDK, in Kotlin's library or in the runtime. */
    public Diagnostic at(Site site) {
        Site user = site;
        String libraryMethod = null;
        while (isLibrary(user.frame().getClassName()) && user.caller() != null) {
            libraryMethod = user.frame().getClassName() + "." + user.frame().getMethodName();
            user = user.caller();
        }
        Refusal shown = libraryMethod == null || aboutSize ? this : needsJvm(libraryMethod);
        return new Diagnostic(shown.problem, user, shown.fix);
    }

    private static boolean isLibrary(String className) {
        return Linker.isJdk(className)
                || KotlinCalls.isLibrary(className)
                || HOST_SIDE.matcher(className).matches();
    }
}
