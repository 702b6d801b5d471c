package dev.sugarcube.compiler.emit.ptx;

import static java.util.stream.Collectors.joining;

import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The calling convention. A function takes its arguments in registers, and after them the scalars and the addresses that only
 * the entry can find. It returns one result in a register, and several in a parameter, eight bytes apart.
 */
final class PtxCalls {
    private static final String RESULT = "%result";
    private static final String RESULTS = "results";

    private final PtxModule module;
    private final PtxAddresses addresses;
    private final Set<LocalArray> commonArrays;
    private final Map<Subroutine, String> names = new HashMap<>();

    PtxCalls(PtxModule module, PtxAddresses addresses, Kernel kernel) {
        this.module = module;
        this.addresses = addresses;
        this.commonArrays = kernel.commonArrays();
    }

    /** Whether the entry finds the array for all functions. */
    boolean isPassed(LocalArray array) {
        return array.isShared() || commonArrays.contains(array);
    }

    private List<Object> passedTo(Subroutine callee) {
        return callee.inputs().stream()
                .map(input -> input instanceof Start start ? start.buffer() : input)
                .filter(input -> input instanceof LocalArray array ? isPassed(array) : !(input instanceof Position))
                .distinct()
                .toList();
    }

    /** Takes what appends the body, given the parameters' registers, and returns those of the results. */
    void define(Subroutine subroutine, UnaryOperator<List<String>> body) {
        List<String> declarations = new ArrayList<>();
        List<String> parameters = new ArrayList<>();
        Map<Object, String> given = new HashMap<>();
        subroutine.parameters().forEach(parameter -> parameters.add(declare(parameter, declarations)));
        passedTo(subroutine).forEach(input -> given.put(input, declare(input, declarations)));
        addresses.startFunction(given, Regions.localArrays(subroutine.body()));
        String returned = giveBack(subroutine.results(), body.apply(parameters));
        module.add("ret");
        String name = module.newName("function");
        names.put(subroutine, name);
        module.endFunction(".func " + returned + name + "(" + String.join(", ", declarations) + ")");
    }

    private static String declare(Object input, List<String> declarations) {
        Type type = switch (input) {
            case Value value -> value.type();
            case LocalArray array when array.isShared() -> Type.I32;
            default -> Type.I64;
        };
        String name = "%a" + declarations.size();
        declarations.add(".reg ." + PtxModule.bits(type) + " " + name);
        return name;
    }

    /** Appends the code that returns the registers, and returns the declaration of where they go. */
    private String giveBack(List<Value> results, List<String> registers) {
        if (results.size() == 1) {
            String bits = PtxModule.bits(results.getFirst().type());
            module.add("mov." + bits, RESULT, registers.getFirst());
            return "(.reg ." + bits + " " + RESULT + ") ";
        }
        for (int i = 0; i < results.size(); i++) {
            module.add("st.param." + PtxModule.bits(results.get(i).type()), slot(RESULTS, i), registers.get(i));
        }
        return results.isEmpty() ? "" : "(" + space(RESULTS, results.size()) + ") ";
    }

    /** Takes the arguments' registers, and returns those of the results. */
    List<String> call(Subroutine callee, List<String> arguments) {
        String target = names.get(callee) + ", "
                + Stream.concat(arguments.stream(), passedTo(callee).stream().map(addresses::input))
                        .collect(joining(", ", "(", ")"));
        List<String> results = callee.results().stream()
                .map(result -> module.register(result.type()))
                .toList();
        if (results.size() <= 1) {
            module.add("call", results.isEmpty() ? target : "(" + results.getFirst() + "), " + target);
            return results;
        }
        module.scope(() -> {
            module.add(space("returned", results.size()));
            module.add("call", "(returned)", target);
            for (int i = 0; i < results.size(); i++) {
                module.add(
                        "ld.param." + PtxModule.bits(callee.results().get(i).type()),
                        results.get(i),
                        slot("returned", i));
            }
        });
        return results;
    }

    private static String space(String name, int results) {
        return ".param .align 8 .b8 " + name + "[" + results * Long.BYTES + "]";
    }

    private static String slot(String name, int result) {
        return "[" + name + "+" + result * Long.BYTES + "]";
    }
}
