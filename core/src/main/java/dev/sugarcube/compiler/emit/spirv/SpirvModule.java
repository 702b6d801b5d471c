package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Element;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.matrix.MatrixFormat;
import dev.sugarcube.compiler.ir.print.SourceLines;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** A module with one entry point: hands out ids, declares each type and constant once, and assembles the words. */
final class SpirvModule {
    static final int HEADER_WORDS = 5;

    private record Declaration(Op op, int type, List<Integer> operands) {}

    private final Set<Integer> capabilities =
            new TreeSet<>(List.of(Spec.CAPABILITY_SHADER, Spec.CAPABILITY_BUFFER_ADDRESSES));
    private final Set<String> extensions = new TreeSet<>();
    private final Map<Declaration, Integer> declared = new HashMap<>();
    private final Map<Type, Integer> types = new EnumMap<>(Type.class);
    private final Map<Constant, Integer> constants = new HashMap<>();
    private final Map<Integer, Integer> coherentBlocks = new HashMap<>();
    private final List<Integer> globals = new ArrayList<>();
    private final Map<String, Integer> files = new HashMap<>();
    private final Section fileNames = new Section();
    private final Section decorations = new Section();
    private final Section declarations = new Section();
    private final Map<List<Type>, Integer> tuples = new HashMap<>();
    private final Section functions = new Section();
    private final Section locals = new Section();
    private int lastId;
    private final int glsl = newId();

    /** The code of the function at hand, after its variables. */
    final Section code = new Section();

    /** Whether the module follows Vulkan's memory model and not GLSL's. */
    final boolean hasVulkanModel;

    SpirvModule(boolean hasVulkanModel) {
        this.hasVulkanModel = hasVulkanModel;
        if (hasVulkanModel) {
            require(Spec.CAPABILITY_VULKAN_MEMORY_MODEL);
            require(Spec.CAPABILITY_VULKAN_MEMORY_MODEL_DEVICE_SCOPE);
        }
    }

    int newId() {
        return ++lastId;
    }

    void require(int capability) {
        capabilities.add(capability);
    }

    void require(String extension) {
        extensions.add(extension);
    }

    /** Appends an instruction that has a result. */
    int op(Op op, int type, int... operands) {
        int id = newId();
        code.add(op, Section.concat(new int[] {type, id}, operands));
        return id;
    }

    /**
     * A copy of a value that depends on when it is taken, or by which lanes. SPIRV-Cross, which MoltenVK translates with,
     * would otherwise print its instruction at each use: past stores and barriers, or in one arm of a selection.
     */
    int snapshot(int type, int value) {
        return op(Op.COPY_OBJECT, type, value);
    }

    int glsl(int instruction, int type, int... operands) {
        return op(Op.EXT_INST, type, Section.concat(new int[] {glsl, instruction}, operands));
    }

    /** Says which Java line the instructions that follow come from. */
    void line(StackTraceElement frame) {
        int file = files.computeIfAbsent(SourceLines.fileOf(frame), name -> {
            int id = newId();
            fileNames.add(Op.STRING, Section.concat(new int[] {id}, Section.string(name)));
            return id;
        });
        code.add(Op.LINE, file, Math.max(0, frame.getLineNumber()), 0);
    }

    void decorate(int id, int... decoration) {
        decorations.add(Op.DECORATE, Section.concat(new int[] {id}, decoration));
    }

    int type(Type type) {
        return types.computeIfAbsent(type, this::declareType);
    }

    private int declareType(Type type) {
        if (type == Type.F64) {
            capabilities.add(Spec.CAPABILITY_FLOAT64);
        } else if (type == Type.I64) {
            capabilities.add(Spec.CAPABILITY_INT64);
        }
        return switch (type) {
            case BOOL -> declare(Op.TYPE_BOOL, 0);
            case I32, I64 -> declare(Op.TYPE_INT, 0, type.bits(), 0);
            case F32, F64 -> declare(Op.TYPE_FLOAT, 0, type.bits());
        };
    }

    int type(Element element) {
        if (element.bytes() >= 4) {
            return type(element.type());
        }
        capabilities.add(element.bytes() == 1 ? Spec.CAPABILITY_STORAGE_8_BIT : Spec.CAPABILITY_STORAGE_16_BIT);
        return declare(Op.TYPE_INT, 0, 8 * element.bytes(), 0);
    }

    /** A bit cast may give a pointer to 8 or 16 bits only in a module that could also compute with them. */
    void requireNarrowIntegers() {
        if (capabilities.contains(Spec.CAPABILITY_STORAGE_8_BIT)) {
            require(Spec.CAPABILITY_INT8);
        }
        if (capabilities.contains(Spec.CAPABILITY_STORAGE_16_BIT)) {
            require(Spec.CAPABILITY_INT16);
        }
    }

    /** A vector, or with one lane the type itself. */
    int vector(int type, int lanes) {
        return lanes == 1 ? type : declare(Op.TYPE_VECTOR, 0, type, lanes);
    }

    /** The element of a cooperative matrix of factors. */
    int factor(MatrixFormat format) {
        if (format == MatrixFormat.BFLOAT16) {
            require(Spec.CAPABILITY_BFLOAT16);
            require(Spec.CAPABILITY_BFLOAT16_MATRIX);
            require(Spec.EXTENSION_BFLOAT16);
            return declare(Op.TYPE_FLOAT, 0, Short.SIZE, Spec.ENCODING_BFLOAT16);
        }
        boolean isByte = format == MatrixFormat.BYTE;
        require(isByte ? Spec.CAPABILITY_INT8 : Spec.CAPABILITY_FLOAT16);
        return isByte ? declare(Op.TYPE_INT, 0, Byte.SIZE, 0) : declare(Op.TYPE_FLOAT, 0, Short.SIZE);
    }

    /** A cooperative matrix of a subgroup. */
    int matrix(int element, int rows, int columns, int use) {
        require(Spec.CAPABILITY_COOPERATIVE_MATRIX);
        require(Spec.EXTENSION_COOPERATIVE_MATRIX);
        int[] sizes = IntStream.of(Spec.SCOPE_SUBGROUP, rows, columns, use)
                .map(number -> constant(Constant.of(number)))
                .toArray();
        return declare(Op.TYPE_COOPERATIVE_MATRIX_KHR, 0, Section.concat(new int[] {element}, sizes));
    }

    int array(int type, int length) {
        return declare(Op.TYPE_ARRAY, 0, type, constant(Constant.of(length)));
    }

    int pointer(int storage, int type) {
        return declare(Op.TYPE_POINTER, 0, storage, type);
    }

    /** What a function with such results returns: nothing, the one result, or a struct. */
    int returned(List<? extends Value> results) {
        List<Type> members = results.stream().map(Value::type).toList();
        if (members.size() <= 1) {
            return members.isEmpty() ? declare(Op.TYPE_VOID, 0) : type(members.getFirst());
        }
        // A struct with a layout cannot serve.
        return tuples.computeIfAbsent(members, _ -> {
            int id = newId();
            int[] ids = members.stream().mapToInt(this::type).toArray();
            declarations.add(Op.TYPE_STRUCT, Section.concat(new int[] {id}, ids));
            return id;
        });
    }

    /** Makes a function of all code so far, starts the next, and returns the id. */
    int endFunction(List<? extends Value> results, List<Temp> parameters, int... parameterIds) {
        int id = newId();
        int returned = returned(results);
        int[] typeIds = parameters.stream()
                .mapToInt(parameter -> type(parameter.type()))
                .toArray();
        int signature = declare(Op.TYPE_FUNCTION, 0, Section.concat(new int[] {returned}, typeIds));
        functions.add(Op.FUNCTION, returned, id, Spec.CONTROL_NONE, signature);
        for (int i = 0; i < typeIds.length; i++) {
            functions.add(Op.FUNCTION_PARAMETER, typeIds[i], parameterIds[i]);
        }
        functions.add(Op.LABEL, newId());
        functions.take(locals);
        functions.take(code);
        functions.add(Op.FUNCTION_END);
        return id;
    }

    /** A struct of tightly packed members, for push constants. */
    int block(List<Type> members) {
        int id =
                declare(Op.TYPE_STRUCT, 0, members.stream().mapToInt(this::type).toArray());
        decorate(id, Spec.DECORATION_BLOCK);
        int offset = 0;
        for (int i = 0; i < members.size(); i++) {
            decorations.add(Op.MEMBER_DECORATE, id, i, Spec.DECORATION_OFFSET, offset);
            offset += members.get(i).bits() / 8;
        }
        return id;
    }

    /** A struct whose one member is {@code Coherent}, which a bare pointer cannot be. */
    int coherent(int member) {
        return coherentBlocks.computeIfAbsent(member, _ -> {
            int id = newId();
            declarations.add(Op.TYPE_STRUCT, id, member);
            decorate(id, Spec.DECORATION_BLOCK);
            decorations.add(Op.MEMBER_DECORATE, id, 0, Spec.DECORATION_OFFSET, 0);
            decorations.add(Op.MEMBER_DECORATE, id, 0, Spec.DECORATION_COHERENT);
            return id;
        });
    }

    int constant(Constant constant) {
        return constants.computeIfAbsent(constant, this::declareConstant);
    }

    private int declareConstant(Constant constant) {
        int type = type(constant.type());
        long bits = constant.bits();
        return switch (constant.type()) {
            case BOOL -> declare(bits != 0 ? Op.CONSTANT_TRUE : Op.CONSTANT_FALSE, type);
            case I32, F32 -> declare(Op.CONSTANT, type, (int) bits);
            case I64, F64 -> declare(Op.CONSTANT, type, (int) bits, (int) (bits >>> 32));
        };
    }

    int composite(int type, List<Constant> elements) {
        return declare(
                Op.CONSTANT_COMPOSITE,
                type,
                elements.stream().mapToInt(this::constant).toArray());
    }

    int variable(int storage, int type, int... initializer) {
        int id = newId();
        int[] operands = Section.concat(new int[] {pointer(storage, type), id, storage}, initializer);
        if (storage == Spec.STORAGE_FUNCTION) {
            locals.add(Op.VARIABLE, operands);
        } else {
            declarations.add(Op.VARIABLE, operands);
            globals.add(id);
        }
        return id;
    }

    /** A type has no type of its own, and gives zero for it. */
    private int declare(Op op, int type, int... operands) {
        return declared.computeIfAbsent(
                new Declaration(op, type, Arrays.stream(operands).boxed().toList()), _ -> {
                    int id = newId();
                    declarations.add(op, Section.concat(type == 0 ? new int[] {id} : new int[] {type, id}, operands));
                    return id;
                });
    }

    byte[] assemble(int groupSize, SpirvTarget target) {
        int main = endFunction(List.of(), List.of());

        Section entry = new Section();
        entry.add(Op.EXT_INST_IMPORT, Section.concat(new int[] {glsl}, Section.string("GLSL.std.450")));
        entry.add(
                Op.MEMORY_MODEL,
                Spec.ADDRESSING_PHYSICAL_STORAGE_BUFFER,
                hasVulkanModel ? Spec.MEMORY_MODEL_VULKAN : Spec.MEMORY_MODEL_GLSL450);
        int[] named = Section.concat(new int[] {Spec.EXECUTION_MODEL_COMPUTE, main}, Section.string("main"));
        entry.add(
                Op.ENTRY_POINT,
                Section.concat(
                        named, globals.stream().mapToInt(Integer::intValue).toArray()));
        entry.add(Op.EXECUTION_MODE, main, Spec.MODE_LOCAL_SIZE, groupSize, 1, 1);
        if (target.subgroups().reconverge() && capabilities.contains(Spec.CAPABILITY_SUBGROUPS)) {
            require(Spec.EXTENSION_SUBGROUP_CONTROL_FLOW);
            entry.add(Op.EXECUTION_MODE, main, Spec.MODE_SUBGROUP_CONTROL_FLOW);
        }
        target.floatModes()
                .forEach(mode -> entry.add(
                        Op.EXECUTION_MODE,
                        main,
                        enable(mode.kind()),
                        mode.type().bits()));

        Section needs = new Section();
        capabilities.forEach(capability -> needs.add(Op.CAPABILITY, capability));
        extensions.forEach(extension -> needs.add(Op.EXTENSION, Section.string(extension)));
        List<Section> sections = List.of(needs, entry, fileNames, decorations, declarations, functions);
        int words = HEADER_WORDS + sections.stream().mapToInt(Section::size).sum();
        ByteBuffer bytes = ByteBuffer.allocate(4 * words).order(ByteOrder.LITTLE_ENDIAN);
        IntBuffer out = bytes.asIntBuffer().put(new int[] {Spec.MAGIC, Spec.VERSION_1_5, 0, lastId + 1, 0});
        sections.forEach(section -> section.writeTo(out));
        return bytes.array();
    }

    /** Declares the capability for a mode, and returns the mode's number. */
    private int enable(SpirvTarget.FloatMode.Kind kind) {
        return switch (kind) {
            case KEEP_SPECIAL_VALUES ->
                enable(Spec.CAPABILITY_SIGNED_ZERO_INF_NAN_PRESERVE, Spec.MODE_SIGNED_ZERO_INF_NAN_PRESERVE);
            case KEEP_SUBNORMALS -> enable(Spec.CAPABILITY_DENORM_PRESERVE, Spec.MODE_DENORM_PRESERVE);
            case ROUND_TO_EVEN -> enable(Spec.CAPABILITY_ROUNDING_MODE_RTE, Spec.MODE_ROUNDING_RTE);
        };
    }

    private int enable(int capability, int mode) {
        capabilities.add(capability);
        return mode;
    }
}
