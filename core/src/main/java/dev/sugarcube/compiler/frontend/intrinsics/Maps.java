package dev.sugarcube.compiler.frontend.intrinsics;

import dev.sugarcube.compiler.frontend.classfile.JavaMethod;
import dev.sugarcube.compiler.frontend.classfile.JdkFields;
import dev.sugarcube.compiler.frontend.classfile.Linker;
import dev.sugarcube.compiler.frontend.heap.Checks;
import dev.sugarcube.compiler.frontend.heap.Fields;
import dev.sugarcube.compiler.frontend.refusal.Refusal;
import dev.sugarcube.compiler.frontend.value.FormatString;
import dev.sugarcube.compiler.frontend.value.Operand;
import dev.sugarcube.compiler.frontend.value.Operand.Captured;
import dev.sugarcube.compiler.frontend.value.Operand.Instance;
import dev.sugarcube.compiler.frontend.value.Operand.Null;
import dev.sugarcube.compiler.frontend.value.State;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.routines.jdk.JdkSubstitutes;
import java.lang.constant.ClassDesc;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The few steps of a lookup in one of the host's maps that the JDK's own bytecode cannot take in a kernel. */
final class Maps {
    private Maps() {}

    static void list(IntrinsicTable table) {
        if (table.declaredBy("java.util.HashMap$TreeNode")) {
            table.substitute("getTreeNode");
        }
        if (table.declaredBy(JdkSubstitutes.class)) {
            table.add("hashOfNode", field("hash"));
            table.add("nextNode", field("next"));
        }
        if (table.declaredBy("java.util.Collections$UnmodifiableMap")) {
            table.add("keySet", view("UnmodifiableSet"));
            table.add("values", view("UnmodifiableCollection"));
            table.add("entrySet", view("UnmodifiableMap$UnmodifiableEntrySet"));
        }
        if (table.declaredBy(LinkedHashMap.class)) {
            table.add("afterNodeAccess", Maps::reorder);
        }
        if (table.declaredBy(Object.class)) {
            table.add("hashCode", Maps::identityHash);
        }
        if (table.declaredBy(System.class)) {
            table.add("identityHashCode", Maps::identityHash);
        }
        if (table.declaredBy(Class.class)) {
            table.add("getSuperclass", Maps::superclass);
        }
    }

    private static Intrinsic field(String name) {
        return any -> any.dereference(
                0,
                (call, node) ->
                        call.returns(Fields.read(call.heap(), call.state(), node, Linker.field(node.type(), name))));
    }

    /** Makes the wrapper that the JDK would keep in a field. */
    private static Intrinsic view(String wrapper) {
        return any -> any.dereference(0, (call, map) -> {
            Operand inner = Fields.read(call.heap(), call.state(), map, Linker.field(map.type(), "m"));
            JavaMethod method = Linker.resolve(
                    Map.class, call.method().name(), call.method().type().descriptorString());
            State state = call.evaluator().callVirtual(call.state(), method, List.of(inner));
            if (state != null) {
                Class<?> type = Linker.load(ClassDesc.of("java.util.Collections$" + wrapper), Map.class);
                Instance view = Fields.allocate(call.heap(), state, type);
                state.set(Fields.place(view, Linker.field(type, "c")), state.pop());
                state.push(view);
            }
            return state;
        });
    }

    /** A lookup calls this only in a map that keeps the order of access. */
    private static @Nullable State reorder(Invocation call) {
        return Checks.exceedLimit(
                call.ir(),
                FormatString.of("A kernel cannot change the order of a LinkedHashMap, as a lookup does if that is the"
                        + " order of access"),
                List.of(),
                "give the kernel a copy of the map, as in new HashMap<>(map).");
    }

    private static @Nullable State identityHash(Invocation any) {
        return any.heap().forEachOption(any.state(), any.first(), (path, object) -> {
            if (object instanceof Null) {
                path.push(Constant.of(0));
            } else if (Fields.isOfHost(object)) {
                path.push(Fields.read(any.heap(), path, object, JdkFields.property("identityHash")));
            } else {
                throw Refusal.needsJvm(any.method().toString());
            }
            return path;
        });
    }

    /** An {@code EnumMap} asks, for constants with a body. */
    private static @Nullable State superclass(Invocation any) {
        return any.dereference(0, (call, type) -> {
            if (!(type instanceof Captured named && call.heap().captures.isFixed(named.path()))) {
                throw Refusal.needsJvm(call.method().toString());
            }
            Class<?> superclass = ((Class<?>) call.heap().captures.objectOf(named)).getSuperclass();
            return call.returns(
                    superclass == null ? new Null() : call.heap().captures.named(superclass));
        });
    }
}
