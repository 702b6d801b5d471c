package dev.sugarcube.compiler.emit.ptx;

import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.print.SourceLines;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The text of a module with one entry: its functions, registers, labels, declarations and instructions. */
final class PtxModule {
    static final String ARGUMENTS = "arguments";

    /** Half of what constant memory holds. */
    private static final int MAX_POOLED = 4096;

    private final StringBuilder globals = new StringBuilder();
    private final StringBuilder functions = new StringBuilder();
    private final Map<String, Integer> files = new HashMap<>();
    private final Map<Constant, Integer> pool = new LinkedHashMap<>();
    private int names;
    private boolean multipliesFloat8;

    // These belong to the function at hand.
    private final StringBuilder locals = new StringBuilder();
    private final StringBuilder code = new StringBuilder();
    private final Map<Type, Integer> registers = new EnumMap<>(Type.class);
    private final Map<List<String>, String> sinceLabel = new HashMap<>();
    private final Map<String, String> widened = new HashMap<>();

    /** As in {@code s32}. */
    static String suffix(Type type) {
        return switch (type) {
            case BOOL -> "pred";
            case I32 -> "s32";
            case I64 -> "s64";
            case F32 -> "f32";
            case F64 -> "f64";
        };
    }

    /** As in {@code b32}, for instructions that do not care what the bits mean. */
    static String bits(Type type) {
        return type == Type.BOOL ? "pred" : "b" + type.bits();
    }

    private static String prefix(Type type) {
        return switch (type) {
            case BOOL -> "%p";
            case I32 -> "%r";
            case I64 -> "%rd";
            case F32 -> "%f";
            case F64 -> "%fd";
        };
    }

    static String literal(Constant constant) {
        return switch (constant.type()) {
            case BOOL, I32 -> Long.toString(constant.bits());
            // A minus is an operator, and the least long's magnitude is no long.
            case I64 -> constant.bits() == Long.MIN_VALUE ? "0x8000000000000000" : Long.toString(constant.bits());
            case F32 -> "0f" + HexFormat.of().withUpperCase().toHexDigits((int) constant.bits());
            case F64 -> "0d" + HexFormat.of().withUpperCase().toHexDigits(constant.bits());
        };
    }

    /** An operand that stands for several, as in {@code {%r1, %r2}}. */
    static String vector(List<String> parts) {
        return "{" + String.join(", ", parts) + "}";
    }

    /** The name of a parameter after the arguments. */
    static String tensorMap(int index) {
        return "tensor_map" + index;
    }

    String register(Type type) {
        return prefix(type) + (registers.merge(type, 1, Integer::sum) - 1);
    }

    /** A register of 16 bits, which no value of the IR has. */
    String halfRegister() {
        String name = newName("%h");
        declareLocal(".reg .b16 " + name);
        return name;
    }

    /** Extends a register of 16 bits to a new one of 32, with a sign that is {@code s} or {@code u}. */
    String widen(String half, String sign) {
        String word = op(Type.I32, "cvt." + sign + "32." + sign + "16", half);
        widened.put(word, half);
        return word;
    }

    /** The low half of a register. The assembler does not see that this undoes {@link #widen}, and would keep both steps. */
    String lowHalf(String word) {
        String half = widened.get(word);
        if (half == null) {
            half = halfRegister();
            add("cvt.u16.u32", half, word);
        }
        return half;
    }

    /** Asks for the version and the architecture in which {@code mma.sync} takes fp8. */
    void requireFloat8() {
        multipliesFloat8 = true;
    }

    String newName(String stem) {
        return stem + names++;
    }

    void declareGlobal(String declaration) {
        globals.append(declaration).append(";\n");
    }

    void declareLocal(String declaration) {
        locals.append("    ").append(declaration).append(";\n");
    }

    void add(String instruction, String... operands) {
        code.append("    ").append(instruction);
        for (int i = 0; i < operands.length; i++) {
            code.append(i == 0 ? " " : ", ").append(operands[i]);
        }
        code.append(";\n");
    }

    /** Appends an instruction whose first operand is a new register, and returns that. */
    String op(Type type, String instruction, String... operands) {
        String result = register(type);
        add(instruction + " " + result + ",", operands);
        return result;
    }

    /** Like {@link #op} for a pure instruction, which is left out if it has come since the last label. */
    String sharedOp(Type type, String instruction, String first, String second) {
        return sinceLabel.computeIfAbsent(
                List.of(instruction, first, second), _ -> op(type, instruction, first, second));
    }

    void jumpIf(String label, String relation, String left, String right) {
        add("@" + op(Type.BOOL, "setp." + relation + ".s32", left, right) + " bra", label);
    }

    /** Appends a loop, whose body changes the register. */
    void whilePositive(String register, Runnable body) {
        String again = newName("$L");
        String done = newName("$L");
        place(again);
        jumpIf(done, "le", register, "0");
        body.run();
        add("bra", again);
        place(done);
    }

    /**
     * Appends a wait, in a kernel that has shared memory. The assembler would move it up past all arithmetic in its basic block, so
     * it gets a block of its own: a loop that never repeats.
     */
    void pinned(Runnable wait) {
        String again = newName("$L");
        place(again);
        wait.run();
        jumpIf(again, "eq", op(Type.I32, "mov.u32", "%dynamic_smem_size"), "0");
    }

    void inFirstThread(Runnable inner) {
        String done = newName("$L");
        jumpIf(done, "ne", op(Type.I32, "mov.u32", "%tid.x"), "0");
        inner.run();
        place(done);
    }

    /** Appends code for one thread of each warp, in a form that tells the assembler so. */
    void inOneLane(Runnable inner) {
        String done = newName("$L");
        String isElected = register(Type.BOOL);
        add("elect.sync _|" + isElected + ",", "0xFFFFFFFF");
        add("@!" + isElected + " bra", done);
        inner.run();
        place(done);
    }

    /** Appends code whose declarations are its own. */
    void scope(Runnable inner) {
        code.append("    {\n");
        inner.run();
        code.append("    }\n");
    }

    /** Makes a function of all code so far, and starts the next. */
    void endFunction(String heading) {
        functions.append(heading).append('\n').append(takeBody());
    }

    private String takeBody() {
        StringBuilder text = new StringBuilder("{\n");
        registers.forEach(
                (type, count) -> text.append("    .reg ." + bits(type) + " " + prefix(type) + "<" + count + ">;\n"));
        text.append(locals).append('\n').append(code).append("}\n");
        registers.clear();
        widened.clear();
        sinceLabel.clear();
        locals.setLength(0);
        code.setLength(0);
        return text.toString();
    }

    /** A register with a double from constant memory. */
    String pooled(Constant constant) {
        Integer place = pool.computeIfAbsent(constant, _ -> pool.size() < MAX_POOLED ? pool.size() : null);
        return place == null
                ? op(Type.F64, "mov.f64", literal(constant))
                : op(Type.F64, "ld.const.f64", "[doubles+" + place * Double.BYTES + "]");
    }

    void place(String label) {
        sinceLabel.clear();
        code.append(label).append(":\n");
    }

    void line(StackTraceElement frame) {
        // The assembler takes only ASCII.
        int file = files.computeIfAbsent(SourceLines.fileOf(frame).replaceAll("[^ -~]", "_"), name -> {
            globals.append(".file ")
                    .append(files.size() + 1)
                    .append(" \"")
                    .append(name)
                    .append("\"\n");
            return files.size() + 1;
        });
        code.append("    .loc ")
                .append(file)
                .append(' ')
                .append(Math.max(0, frame.getLineNumber()))
                .append(" 0\n");
    }

    String assemble(PtxTarget target, PtxEntry entry, Signature signature, int residents) {
        if (!pool.isEmpty()) {
            declareGlobal(".const .f64 doubles[] = "
                    + vector(pool.keySet().stream().map(PtxModule::literal).toList()));
        }
        StringBuilder text = new StringBuilder(entry.header())
                .append(".version ")
                .append(target.version(multipliesFloat8))
                .append("\n.target ")
                .append(target.name(multipliesFloat8))
                .append("\n.address_size 64\n\n")
                .append(globals)
                .append(functions)
                .append(".visible .entry ")
                .append(entry.name())
                .append("(.param .align 8 .b8 " + ARGUMENTS + "[")
                .append(entry.parameterBytes())
                .append(']');
        for (int i = 0; i < signature.tensorMaps().size(); i++) {
            text.append(",\n    .param .align 64 .b8 " + tensorMap(i) + "[" + PtxEntry.TENSOR_MAP_BYTES + "]");
        }
        text.append(")\n.reqntid ").append(entry.threads(signature)).append(", 1, 1\n");
        if (entry.blocks() == PtxEntry.Blocks.PAIRED) {
            text.append(".reqnctapercluster 2, 1, 1\n");
        }
        if (!pool.isEmpty() || residents > 0) {
            // Left to itself, the assembler spills in a sine's usual path to fit its rare one in 32 registers, and it
            // spreads a burst of loads to save some. Without a bound it also ignores the roles' requests for registers.
            int most = target.maxResidents(signature.groupSize());
            text.append(".minnctapersm " + Math.clamp(residents, 1, most) + "\n");
        }
        return text.append(takeBody()).toString();
    }
}
