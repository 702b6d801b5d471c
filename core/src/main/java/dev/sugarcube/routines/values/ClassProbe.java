package dev.sugarcube.routines.values;

import dev.sugarcube.Kernel2D;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A kernel that is compiled and never run, to learn the classes of the objects that some code gives its consumer. */
public record ClassProbe(Consumer<Consumer<@Nullable Object>> code) implements Kernel2D {
    @Override
    public void run(int column, int row) {
        code.accept(ClassProbe::note);
    }

    /** The compiler notes each class that the object may have. */
    static void note(@Nullable Object object) {}
}
