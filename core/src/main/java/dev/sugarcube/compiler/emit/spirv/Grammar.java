package dev.sugarcube.compiler.emit.spirv;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What the words of each instruction mean, for printing. The names are those of the specification. */
final class Grammar {
    private static final Map<Character, Map<Integer, String>> NAMES = Map.of(
            'C',
                    names(
                            "1 Shader 10 Float64 11 Int64 4433 StorageBuffer16BitAccess 4448 StorageBuffer8BitAccess"
                                    + " 4464 DenormPreserve 4466 SignedZeroInfNanPreserve 4467 RoundingModeRTE"
                                    + " 5347 PhysicalStorageBufferAddresses 12 Int64Atomics 61 GroupNonUniform"
                                    + " 6018 DotProductInput4x8BitPacked 6019 DotProduct"
                                    + " 64 GroupNonUniformBallot 65 GroupNonUniformShuffle 6033 AtomicFloat32AddEXT"
                                    + " 9 Float16 5345 VulkanMemoryModel 5346 VulkanMemoryModelDeviceScope 6022 CooperativeMatrixKHR"
                                    + " 5116 BFloat16TypeKHR 5118 BFloat16CooperativeMatrixKHR 5431 CooperativeMatrixConversionsNV"),
            'M', names("1 GLSL450 3 Vulkan 5 GLCompute 5348 PhysicalStorageBuffer64"),
            'X',
                    names("17 LocalSize 4421 SubgroupUniformControlFlowKHR"
                            + " 4459 DenormPreserve 4461 SignedZeroInfNanPreserve 4462 RoundingModeRTE"),
            'S', names("1 Input 4 Workgroup 6 Private 7 Function 9 PushConstant 5349 PhysicalStorageBuffer"),
            'D', names("2 Block 11 BuiltIn 23 Coherent 35 Offset 42 NoContraction"),
            'B', names("24 NumWorkgroups 26 WorkgroupId 27 LocalInvocationId 41 SubgroupLocalInvocationId"),
            'F', names("0 None 2 Aligned 32 NonPrivatePointer 34 Aligned|NonPrivatePointer"),
            'P', names("0 PackedVectorFormat4x8Bit"),
            'E', names("0 BFloat16KHR"),
            'G',
                    names(
                            "2 RoundEven 4 FAbs 8 Floor 9 Ceil 13 Sin 14 Cos 29 Exp2 30 Log2 31 Sqrt 32 InverseSqrt"
                                    + " 37 FMin 38 UMin 39 SMin 40 FMax 42 SMax 50 Fma 73 FindILsb 75 FindUMsb 58 PackHalf2x16 62 UnpackHalf2x16"));

    private Grammar() {}

    /**
     * A letter for each operand, of which the last repeats: the result's {@code t}ype, the {@code r}esult, an {@code
     * i}d, a {@code n}umber, a {@code s}tring, a constant's {@code v}alue, or a capital for {@link #name}.
     */
    static String operands(Op op, int[] words) {
        return switch (op) {
            case CAPABILITY -> "C";
            case EXT_INST_IMPORT, STRING -> "rs";
            case EXTENSION -> "s";
            case MEMORY_MODEL -> "M";
            case ENTRY_POINT -> "Misi";
            case EXECUTION_MODE -> "iXn";
            case LINE -> "in";
            case DECORATE -> words[1] == Spec.DECORATION_BUILT_IN ? "iDB" : "iDn";
            case MEMBER_DECORATE -> "inDn";
            case TYPE_VOID, TYPE_BOOL, TYPE_INT, LABEL -> "rn";
            case TYPE_FLOAT -> "rnE";
            case TYPE_VECTOR -> "rin";
            case TYPE_ARRAY, TYPE_STRUCT, TYPE_FUNCTION, TYPE_COOPERATIVE_MATRIX_KHR -> "ri";
            case COOPERATIVE_MATRIX_LOAD_KHR -> "triiiF";
            case COOPERATIVE_MATRIX_MUL_ADD_KHR -> "triiiF";
            case TYPE_POINTER -> "rSi";
            case CONSTANT -> "trv";
            case FUNCTION -> "trFi";
            case VARIABLE -> "trSi";
            case LOAD -> "triFn";
            case STORE, LOOP_MERGE -> "iiFn";
            case SELECTION_MERGE -> "iF";
            case BRANCH, BRANCH_CONDITIONAL, RETURN_VALUE, CONTROL_BARRIER, MEMORY_BARRIER -> "i";
            case S_DOT, U_DOT, S_U_DOT -> "triiP";
            case EXT_INST -> "triGi";
            case COMPOSITE_EXTRACT -> "trin";
            default -> "tri";
        };
    }

    /** The name of an enumerated operand, or else the assembler's notation for a raw word. */
    static String name(char kind, int value) {
        return requireNonNull(NAMES.get(kind)).getOrDefault(value, "!" + value);
    }

    /** As in {@code OpConvertFToS}. */
    static String name(Op op) {
        return Arrays.stream(op.name().split("_"))
                .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
                .collect(joining("", "Op", ""))
                .replaceFirst("Ext$", "EXT")
                .replaceFirst("Khr$", "KHR");
    }

    private static Map<Integer, String> names(String pairs) {
        Map<Integer, String> names = new HashMap<>();
        for (Iterator<String> words = List.of(pairs.split(" ")).iterator(); words.hasNext(); ) {
            names.put(Integer.valueOf(words.next()), words.next());
        }
        return names;
    }
}
