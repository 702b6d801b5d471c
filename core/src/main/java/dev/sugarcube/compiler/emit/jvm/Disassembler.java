package dev.sugarcube.compiler.emit.jvm;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.FieldModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** An emitted class as text, with its Java lines as comments. */
final class Disassembler {
    private final StringBuilder text = new StringBuilder();
    private final Map<java.lang.classfile.Label, String> labels = new HashMap<>();
    private final String file;

    private Disassembler(String file) {
        this.file = file;
    }

    static String print(byte[] classFile) {
        ClassModel model = ClassFile.of().parse(classFile);
        Disassembler printer = new Disassembler(model.findAttribute(Attributes.sourceFile())
                .map(attribute -> attribute.sourceFile().stringValue())
                .orElse(""));
        for (FieldModel field : model.fields()) {
            printer.line(field.fieldTypeSymbol().displayName() + " " + field.fieldName());
        }
        for (MethodModel method : model.methods()) {
            printer.line(method.methodName() + method.methodTypeSymbol().displayDescriptor());
            method.code().orElseThrow().forEach(printer::element);
        }
        return printer.text.toString();
    }

    private void element(CodeElement element) {
        switch (element) {
            case LineNumber number -> line("    // " + file + ":" + number.line());
            case LabelTarget target -> line("  " + name(target.label()) + ":");
            case Instruction instruction ->
                line(("    " + instruction.opcode().name().toLowerCase(Locale.ROOT) + " " + operands(instruction))
                        .stripTrailing());
            default -> {}
        }
    }

    private Object operands(Instruction instruction) {
        if (instruction.sizeInBytes() == 1) {
            return "";
        }
        return switch (instruction) {
            case LoadInstruction load -> load.slot();
            case StoreInstruction store -> store.slot();
            case IncrementInstruction increment -> increment.slot() + " " + increment.constant();
            case ConstantInstruction constant -> constant.constantValue();
            case BranchInstruction branch -> name(branch.target());
            case FieldInstruction field -> field.name();
            case InvokeInstruction call ->
                call.owner().asSymbol().displayName() + "." + call.name()
                        + call.typeSymbol().displayDescriptor();
            case TypeCheckInstruction check -> check.type().asSymbol().displayName();
            case NewObjectInstruction allocation ->
                allocation.className().asSymbol().displayName();
            case NewPrimitiveArrayInstruction allocation ->
                allocation.typeKind().upperBound().displayName();
            default -> instruction;
        };
    }

    private String name(java.lang.classfile.Label label) {
        return labels.computeIfAbsent(label, _ -> "L" + labels.size());
    }

    private void line(String line) {
        text.append(line).append('\n');
    }
}
