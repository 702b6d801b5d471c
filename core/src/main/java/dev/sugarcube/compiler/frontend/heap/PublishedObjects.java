package dev.sugarcube.compiler.frontend.heap;

import dev.sugarcube.compiler.frontend.classfile.JdkTypes;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Ref;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/** The host gets a copy of each object that the kernel makes and stores. This refuses what would tell the two apart. */
public final class PublishedObjects {
    private final Heap heap;
    private final Set<Ref> published = new HashSet<>();
    private final Set<Class<?>> loadedTypes = new HashSet<>();

    PublishedObjects(Heap heap) {
        this.heap = heap;
    }

    void stored(Instance object) {
        heap.valueObjects.stored(object.type());
        boolean isNew = published.add(object);
        if (!ValueObjects.isImmutable(object) && (!isNew || heap.isOlderThanLoop(object))) {
            throw refusal("store one new " + object.type().getSimpleName() + " in several places");
        }
    }

    void loaded(Instance copy) {
        published.add(copy);
        loadedTypes.add(copy.type());
    }

    void assigned(Instance owner) {
        if (published.contains(owner)) {
            throw refusal("change a new " + owner.type().getSimpleName() + " once it has stored it");
        }
    }

    /** Is told of the objects that another takes the place of, in a loop or a recursion. */
    void replaced(Collection<? extends Ref> objects) {
        for (Ref object : objects) {
            if (published.contains(object) && !ValueObjects.isImmutable((Instance) object)) {
                throw refusal("go on using a new " + object.type().getSimpleName() + " once it has stored it");
            }
        }
    }

    /** Is told of each {@code ==} between two objects that the kernel has made. */
    void compared(Class<?> type) {
        if (loadedTypes.contains(type) && !JdkTypes.isBox(type)) {
            throw Refusal.ownCause(
                    "A kernel cannot compare objects of " + type.getSimpleName()
                            + " with ==, since it reads copies of those that it has made and stored",
                    "compare their numbers, or make the class a record and call equals.");
        }
    }

    private static Refusal refusal(String what) {
        return Refusal.ownCause(
                "A kernel cannot " + what + ": the host gets a copy at each store",
                "make an object for each store and set its fields before that, or use a record.");
    }
}
