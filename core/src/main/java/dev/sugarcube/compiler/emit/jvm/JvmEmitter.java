package dev.sugarcube.compiler.emit.jvm;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.emit.jvm.blocks.BlockPlan;
import dev.sugarcube.compiler.emit.jvm.matrix.MatrixEngine;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Allocate;
import dev.sugarcube.compiler.ir.Stmt.Assign;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Stmt.Block;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Continue;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Stmt.If;
import dev.sugarcube.compiler.ir.Stmt.Invoke;
import dev.sugarcube.compiler.ir.Stmt.Let;
import dev.sugarcube.compiler.ir.Stmt.LoadWide;
import dev.sugarcube.compiler.ir.Stmt.Loop;
import dev.sugarcube.compiler.ir.Stmt.Store;
import dev.sugarcube.compiler.ir.Stmt.StoreWide;
import dev.sugarcube.compiler.ir.Stmt.TileStep;
import dev.sugarcube.compiler.ir.Subroutine;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.TileOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.SourceFileAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Prints a kernel that has left SSA as a subclass of {@link JvmKernel}. An instance emits one method. */
final class JvmEmitter {
    private static final MethodTypeDesc RUN = MethodTypeDesc.ofDescriptor("([J[Ljava/lang/Object;[IIII)V");
    private static final MethodTypeDesc PART = MethodTypeDesc.of(ConstantDescs.CD_int);

    /** The locals that hold the parameters of {@link JvmKernel#run}. */
    private static final int SCALARS = 1;

    private static final int ARRAYS = 2;
    private static final int STARTS = 3;
    private static final int COLUMN = 4;
    private static final int END = 5;
    private static final int ROW = 6;

    private final CodeBuilder code;
    private final Outline outline;
    private final Outline.Part part;
    private final Slots slots;
    private final SourceLines lines;
    private final JvmExpressions expressions;
    private final Map<Label, java.lang.classfile.Label> targets = new HashMap<>();

    /** By a loop's label, what runs its first iterations in vectors. */
    private final Map<Label, BlockEmitter> blocks;

    private JvmEmitter(
            CodeBuilder code,
            Outline outline,
            Outline.Part part,
            Map<Object, String> fields,
            @Nullable String file,
            Map<Label, BlockEmitter> blocks) {
        this.blocks = blocks;
        this.lines = file == null ? SourceLines.none() : SourceLines.within(file);
        this.code = code;
        this.outline = outline;
        this.part = part;
        this.slots = new Slots(code, fields);
        this.expressions = new JvmExpressions(code, slots);
    }

    static byte[] emit(VerifiedKernel kernel, boolean withLines) {
        return emit(kernel, withLines, null, Map.of());
    }

    /** Takes the blocks of the items, and by their labels those of loops. */
    static byte[] emit(
            VerifiedKernel kernel, boolean withLines, @Nullable BlockEmitter items, Map<Label, BlockEmitter> blocks) {
        String file = withLines ? SourceLines.fileOf(kernel.kernel().site().frame()) : null;
        Outline outline = new Outline(
                kernel.kernel(),
                blocks.values().stream().flatMap(BlockEmitter::variables).toList());
        Map<Object, String> fields = new LinkedHashMap<>();
        outline.shared().forEach(storage -> fields.put(storage, "shared" + fields.size()));
        return ClassFile.of().build(Slots.CLASS, type -> {
            type.withFlags(ClassFile.ACC_PUBLIC | ClassFile.ACC_FINAL).withSuperclass(JvmExpressions.BASE);
            if (file != null) {
                type.with(SourceFileAttribute.of(file));
            }
            fields.forEach((storage, name) -> type.withField(name, Slots.typeOf(storage), ClassFile.ACC_PRIVATE));
            type.withMethodBody(
                    ConstantDescs.INIT_NAME,
                    ConstantDescs.MTD_void,
                    ClassFile.ACC_PUBLIC,
                    code -> code.aload(0)
                            .invokespecial(JvmExpressions.BASE, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void)
                            .return_());
            type.withMethodBody(
                    "fresh",
                    MethodTypeDesc.of(JvmExpressions.BASE),
                    ClassFile.ACC_PUBLIC,
                    code -> code.new_(Slots.CLASS)
                            .dup()
                            .invokespecial(Slots.CLASS, ConstantDescs.INIT_NAME, ConstantDescs.MTD_void)
                            .areturn());
            type.withMethodBody(
                    "run",
                    RUN,
                    ClassFile.ACC_PUBLIC,
                    code -> new JvmEmitter(code, outline, outline.main(), fields, file, blocks).main());
            blocks.values().forEach(loop -> loop.addTo(type));
            if (items != null) {
                items.addTo(type);
                type.withMethodBody(
                        "grain",
                        PART,
                        ClassFile.ACC_PUBLIC,
                        code -> code.loadConstant(BlockPlan.MAX_LANES).ireturn());
                type.withMethodBody(
                        "runBlocks",
                        RUN.changeReturnType(ConstantDescs.CD_int),
                        ClassFile.ACC_PUBLIC,
                        code -> new JvmEmitter(code, outline, outline.main(), fields, file, blocks).runBlocks(items));
            }
            for (Outline.Part part : outline.parts()) {
                type.withMethodBody(
                        part.name(),
                        PART,
                        ClassFile.ACC_PRIVATE,
                        code -> new JvmEmitter(code, outline, part, fields, file, blocks).part());
            }
            outline.methods()
                    .forEach((subroutine, method) -> type.withMethodBody(
                            method.name(),
                            descriptor(subroutine),
                            ClassFile.ACC_PRIVATE,
                            code -> new JvmEmitter(code, outline, method, fields, file, blocks)
                                    .subroutine(subroutine)));
        });
    }

    private void main() {
        Position column = new Position(Coordinate.COLUMN);
        for (Object storage : outline.ownedBy(part)) {
            if (storage instanceof Variable variable) {
                clear(variable);
            } else if (!(storage instanceof Temp || storage.equals(column))) {
                slots.store(storage, () -> input(storage));
            }
        }
        var top = code.newBoundLabel();
        var done = code.newLabel();
        code.iload(COLUMN).iload(END).if_icmpge(done);
        slots.store(column, () -> code.iload(COLUMN));
        region(part.stmts());
        code.iinc(COLUMN, 1).goto_(top).labelBinding(done).return_();
    }

    /** The JVM's verifier cannot see that an array's elements are read only on paths that have made it. */
    private void clear(Variable variable) {
        slots.store(variable, () -> expressions.push(Constant.zero(variable.type())));
    }

    private static MethodTypeDesc descriptor(Subroutine subroutine) {
        return MethodTypeDesc.of(
                subroutine.results().isEmpty()
                        ? ConstantDescs.CD_void
                        : Slots.typeOf(subroutine.results().getFirst()),
                subroutine.parameters().stream().map(Slots::typeOf).toList());
    }

    private void subroutine(Subroutine subroutine) {
        for (int i = 0; i < subroutine.parameters().size(); i++) {
            Temp parameter = subroutine.parameters().get(i);
            int slot = code.parameterSlot(i);
            slots.store(parameter, () -> code.loadLocal(Slots.kind(parameter.type()), slot));
        }
        outline.ownedBy(part).stream()
                .filter(Variable.class::isInstance)
                .forEach(variable -> clear((Variable) variable));
        region(part.stmts());
        Iterator<Value> results = subroutine.results().stream().skip(1).iterator();
        outline.furtherResults(subroutine).forEach(field -> slots.store(field, () -> expressions.push(results.next())));
        subroutine.results().stream().limit(1).forEach(expressions::push);
        code.return_(TypeKind.from(descriptor(subroutine).returnType()));
    }

    private void call(Invoke call) {
        Subroutine callee = call.callee();
        Runnable invocation = () -> {
            code.aload(0);
            call.arguments().forEach(expressions::push);
            code.invokevirtual(
                    Slots.CLASS, requireNonNull(outline.methods().get(callee)).name(), descriptor(callee));
        };
        Iterator<Temp> results = call.results().iterator();
        if (results.hasNext()) {
            slots.store(results.next(), invocation);
        } else {
            invocation.run();
        }
        outline.furtherResults(callee).forEach(field -> slots.store(results.next(), () -> slots.load(field)));
    }

    private void runBlocks(BlockEmitter items) {
        items.call(code, this::input, (_, reached) -> {
            reached.run();
            code.istore(COLUMN);
        });
        code.iload(COLUMN).ireturn();
    }

    private void input(Object storage) {
        switch (storage) {
            case Scalar(var index, var type) -> {
                code.aload(SCALARS)
                        .loadConstant(index)
                        .laload()
                        .conversion(TypeKind.LONG, Slots.kind(type.asInteger()));
                if (type.isFloat()) {
                    JvmExpressions.bitcast(code, type);
                }
            }
            case Buffer buffer ->
                code.aload(ARRAYS).loadConstant(buffer.index()).aaload().checkcast(Slots.typeOf(buffer));
            case Start(var buffer) ->
                code.aload(STARTS).loadConstant(buffer.index()).iaload();
            case LocalArray array -> {
                TypeKind kind = Slots.kind(array.element().type());
                code.loadConstant(array.length()).newarray(kind);
                for (int i = 0; i < array.table().size(); i++) {
                    code.dup().loadConstant(i);
                    expressions.push(array.table().get(i));
                    code.arrayStore(kind);
                }
            }
            case Position(var coordinate) -> code.iload(coordinate == Coordinate.COLUMN ? COLUMN : ROW);
            default -> code.iload(END);
        }
    }

    private void part() {
        part.stmts().forEach(this::stmt);
        if (Regions.completes(part.stmts())) {
            code.iconst_0().ireturn();
        }
    }

    private void region(List<Stmt> region) {
        for (int i = 0; i < region.size(); i++) {
            Outline.Part inner = outline.startingAt(region.get(i));
            if (inner == null) {
                stmt(region.get(i));
            } else {
                call(inner);
                i += inner.stmts().size() - 1;
            }
        }
    }

    private void call(Outline.Part inner) {
        code.aload(0).invokevirtual(Slots.CLASS, inner.name(), PART);
        int exit = code.allocateLocal(TypeKind.INT);
        code.istore(exit);
        for (int i = 0; i < inner.exits().size(); i++) {
            var otherwise = code.newLabel();
            if (i < inner.exits().size() - 1 || Regions.completes(inner.stmts())) {
                code.iload(exit).loadConstant(i + 1).if_icmpne(otherwise);
            }
            stmt(inner.exits().get(i));
            code.labelBinding(otherwise);
        }
    }

    private void stmt(Stmt stmt) {
        lines.before(stmt).ifPresent(frame -> code.lineNumber(Math.max(0, frame.getLineNumber())));
        switch (stmt) {
            case Let(var result, var expr, var _) -> {
                if (!Outline.isComputedAtUse(result)) {
                    slots.store(result, () -> expressions.push(expr));
                }
            }
            case Store(var memory, var index, var value, var _) -> {
                slots.load(memory);
                expressions.push(index);
                expressions.push(value);
                code.arrayStore(TypeKind.from(Slots.describe(memory.element())));
            }
            case Assign(var variable, var value) -> slots.store(variable, () -> expressions.push(value));
            case If branch -> branch(branch);
            case Block block -> {
                var end = code.newLabel();
                targets.put(block.label(), end);
                region(block.body());
                code.labelBinding(end);
            }
            case Loop loop -> {
                BlockEmitter first = blocks.get(loop.label());
                if (first != null) {
                    first.call(code, this::push, slots::store);
                }
                targets.put(loop.label(), code.newBoundLabel());
                region(loop.body());
            }
            case Break jump -> jump(jump, jump.label());
            case Continue jump -> jump(jump, jump.label());
            case Invoke call -> call(call);
            case TileStep step -> tileStep(step);
            case Barrier _, Allocate _, LoadWide _, StoreWide _, Fail _ ->
                throw new IllegalStateException(
                        "Lowering has left " + stmt.getClass().getSimpleName());
        }
    }

    private void tileStep(TileStep step) {
        ClassDesc engine = ClassDesc.of(MatrixEngine.class.getName());
        code.aload(0).invokevirtual(JvmExpressions.BASE, "engine", MethodTypeDesc.of(engine));
        slots.load(step.memories().getFirst());
        for (Memory memory : step.memories().subList(1, step.memories().size())) {
            slots.load(memory);
            push(memory instanceof Buffer buffer ? new Start(buffer) : Constant.of(0));
        }
        step.operands().forEach(expressions::push);
        String arrays = "Ljava/lang/Object;"
                + "Ljava/lang/Object;I".repeat(step.memories().size() - 1);
        code.invokevirtual(
                engine,
                step.op() == TileOp.COPY_LINES ? "copyLines" : "multiplyBlocks",
                MethodTypeDesc.ofDescriptor(
                        "(" + arrays + "I".repeat(step.operands().size()) + ")V"));
    }

    private void push(Object storage) {
        if (storage instanceof Value value) {
            expressions.push(value);
        } else {
            slots.load(storage);
        }
    }

    private void branch(If branch) {
        var otherwise = code.newLabel();
        var end = code.newLabel();
        expressions.jumpIf(branch.test(), false, otherwise);
        region(branch.then());
        if (!branch.otherwise().isEmpty() && Regions.completes(branch.then())) {
            code.goto_(end);
        }
        code.labelBinding(otherwise);
        region(branch.otherwise());
        code.labelBinding(end);
    }

    private void jump(Stmt jump, Label label) {
        var target = targets.get(label);
        if (target == null) {
            code.loadConstant(part.exits().indexOf(jump) + 1).ireturn();
        } else {
            code.goto_(target);
        }
    }
}
