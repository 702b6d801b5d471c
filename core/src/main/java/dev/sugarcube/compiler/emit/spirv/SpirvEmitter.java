package dev.sugarcube.compiler.emit.spirv;

import static java.util.Objects.requireNonNull;

import dev.sugarcube.compiler.analysis.BarrierHazards;
import dev.sugarcube.compiler.emit.ArgumentBlock;
import dev.sugarcube.compiler.emit.Signature;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Expr;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Binary;
import dev.sugarcube.compiler.ir.Expr.Bitcast;
import dev.sugarcube.compiler.ir.Expr.Call;
import dev.sugarcube.compiler.ir.Expr.Compare;
import dev.sugarcube.compiler.ir.Expr.Convert;
import dev.sugarcube.compiler.ir.Expr.Exchange;
import dev.sugarcube.compiler.ir.Expr.Get;
import dev.sugarcube.compiler.ir.Expr.Load;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Expr.Select;
import dev.sugarcube.compiler.ir.Expr.Start;
import dev.sugarcube.compiler.ir.Expr.Unary;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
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
import dev.sugarcube.compiler.ir.TempMap;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.Variable;
import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import dev.sugarcube.compiler.lower.Feature;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Prints a kernel with structured exits as a SPIR-V module. */
final class SpirvEmitter {
    private record LoopLabels(int merge, int next) {}

    private final SpirvModule module;
    private final Section code;
    private final SpirvOperators operators;
    private final SpirvTiles tiles;
    private final SpirvCollectives collectives;
    private final SpirvArguments arguments;
    private final SpirvMemory memory;
    private final SourceLines lines;
    private final TempMap<Integer> temps = new TempMap<>();
    private final Map<Variable, Integer> variables = new HashMap<>();
    private final Map<Subroutine, Integer> functions = new HashMap<>();
    private final Map<Label, LoopLabels> loops = new HashMap<>();

    private SpirvEmitter(
            Kernel kernel, SpirvTarget target, ArgumentBlock block, boolean forbidsContraction, boolean withLines) {
        // Cooperative matrices need Vulkan's memory model anyway, and their kernels are tuned with all buffers in it.
        boolean hasTiles = kernel.hasTileSteps();
        Set<Buffer> ordered = hasTiles
                ? Set.copyOf(kernel.buffers())
                : BarrierHazards.of(kernel).ordered();
        this.module = new SpirvModule(hasTiles || (target.hasMemoryModel() && !ordered.isEmpty()));
        this.code = module.code;
        this.operators = new SpirvOperators(module, forbidsContraction);
        this.lines = withLines ? SourceLines.all() : SourceLines.none();
        this.collectives = new SpirvCollectives(module, target.subgroups());
        SpirvAddresses addresses = target.features().contains(Feature.LONG)
                ? new SpirvAddresses.Longs(module, this::id)
                : new SpirvAddresses.Pairs(module, this::id);
        this.arguments = new SpirvArguments(module, addresses, block);
        SpirvFragments fragments = new SpirvFragments(module, kernel);
        this.memory = new SpirvMemory(module, addresses, arguments, fragments, kernel, ordered, this::id);
        this.tiles = new SpirvTiles(module, memory, fragments, this::id);
    }

    static byte[] emit(
            VerifiedKernel kernel,
            Signature signature,
            SpirvTarget target,
            boolean forbidsContraction,
            boolean withLines) {
        SpirvEmitter emitter =
                new SpirvEmitter(kernel.kernel(), target, target.arguments(signature), forbidsContraction, withLines);
        kernel.kernel().subroutines().forEach(emitter::subroutine);
        emitter.arguments.loadAll();
        kernel.kernel().body().forEach(emitter::stmt);
        emitter.code.add(Op.RETURN);
        return emitter.module.assemble(signature.groupSize(), target);
    }

    private void subroutine(Subroutine subroutine) {
        subroutine.parameters().forEach(parameter -> temps.put(parameter, module.newId()));
        arguments.loadFor(subroutine);
        subroutine.body().forEach(this::stmt);
        List<Value> results = subroutine.results();
        switch (results.size()) {
            case 0 -> code.add(Op.RETURN);
            case 1 -> code.add(Op.RETURN_VALUE, ids(results));
            default ->
                code.add(Op.RETURN_VALUE, module.op(Op.COMPOSITE_CONSTRUCT, module.returned(results), ids(results)));
        }
        functions.put(subroutine, module.endFunction(results, subroutine.parameters(), ids(subroutine.parameters())));
        variables.clear();
    }

    private void call(Invoke call) {
        List<Temp> results = call.results();
        int[] callee = {requireNonNull(functions.get(call.callee()))};
        int returned =
                module.op(Op.FUNCTION_CALL, module.returned(results), Section.concat(callee, ids(call.arguments())));
        for (int i = 0; i < results.size(); i++) {
            int type = module.type(results.get(i).type());
            temps.put(
                    results.get(i),
                    results.size() == 1 ? returned : module.op(Op.COMPOSITE_EXTRACT, type, returned, i));
        }
    }

    private void stmt(Stmt stmt) {
        lines.before(stmt).ifPresent(module::line);
        switch (stmt) {
            case Let let -> temps.put(let.result(), expr(let.expr()));
            case Store(var target, var index, var value, var _) -> memory.store(target, index, id(value), 1);
            case Assign(var variable, var value) -> code.add(Op.STORE, variable(variable), id(value));
            case LoadWide(var results, var buffer, var index) -> {
                int vector = memory.load(buffer, index, results.size());
                int type = module.type(buffer.element().type());
                for (int lane = 0; lane < results.size(); lane++) {
                    temps.put(results.get(lane), module.op(Op.COMPOSITE_EXTRACT, type, vector, lane));
                }
            }
            case StoreWide(var buffer, var index, var values) -> {
                int type = module.vector(module.type(buffer.element().type()), values.size());
                memory.store(buffer, index, module.op(Op.COMPOSITE_CONSTRUCT, type, ids(values)), values.size());
            }
            case Barrier barrier -> collectives.barrier(barrier);
            case TileStep step ->
                tiles.step(step, id -> temps.put(step.results().getFirst(), id));
            case Invoke call -> call(call);
            case If branch -> branch(branch);
            case Loop loop -> loop(loop);
            case Break jump ->
                code.add(Op.BRANCH, requireNonNull(loops.get(jump.label())).merge());
            case Continue jump ->
                code.add(Op.BRANCH, requireNonNull(loops.get(jump.label())).next());
            case Block _, Allocate _, Fail _ ->
                throw SpirvOperators.notLowered(stmt.getClass().getSimpleName());
        }
    }

    private void branch(If branch) {
        int then = module.newId();
        int merge = module.newId();
        int otherwise = branch.otherwise().isEmpty() ? merge : module.newId();
        code.add(Op.SELECTION_MERGE, merge, Spec.CONTROL_NONE);
        code.add(Op.BRANCH_CONDITIONAL, id(branch.test()), then, otherwise);
        region(then, branch.then(), merge);
        if (otherwise != merge) {
            region(otherwise, branch.otherwise(), merge);
        }
        code.add(Op.LABEL, merge);
    }

    private void loop(Loop loop) {
        int header = module.newId();
        int body = module.newId();
        LoopLabels labels = new LoopLabels(module.newId(), module.newId());
        loops.put(loop.label(), labels);
        code.add(Op.BRANCH, header);
        code.add(Op.LABEL, header);
        code.add(Op.LOOP_MERGE, labels.merge(), labels.next(), Spec.CONTROL_NONE);
        code.add(Op.BRANCH, body);
        region(body, loop.body(), labels.next());
        region(labels.next(), List.of(), header);
        code.add(Op.LABEL, labels.merge());
    }

    private void region(int label, List<Stmt> region, int successor) {
        code.add(Op.LABEL, label);
        region.forEach(this::stmt);
        // After a branch or a loop there is a merge block to end, even if nothing reaches it.
        if (region.isEmpty() || !(region.getLast() instanceof Break || region.getLast() instanceof Continue)) {
            code.add(Op.BRANCH, successor);
        }
    }

    private int expr(Expr expr) {
        Type type = expr.type();
        int[] operands = ids(expr.operands());
        return switch (expr) {
            case Unary unary -> operators.unary(unary.op(), type, operands[0]);
            case Binary binary -> operators.binary(binary.op(), type, operands);
            case Compare(var relation, var left, var _) ->
                operators.compare(relation, left.type().isFloat(), operands);
            case Select _ -> module.op(Op.SELECT, module.type(type), operands);
            case Convert(var _, var operand) -> operators.convert(operand.type(), type, operands[0]);
            case Bitcast _ -> module.op(Op.BITCAST, module.type(type), operands);
            case Call call -> operators.call(call.function(), type, operands);
            case Position(var coordinate) -> memory.position(coordinate);
            case Load load -> memory.load(load.memory(), load.index(), 1);
            case Get(var variable) ->
                module.snapshot(module.type(type), module.op(Op.LOAD, module.type(type), variable(variable)));
            case Atomic atomic -> memory.atomic(atomic);
            case Exchange exchange -> collectives.exchange(exchange.op(), operands);
            case Start(var buffer) -> memory.start(buffer);
        };
    }

    private int variable(Variable variable) {
        return variables.computeIfAbsent(
                variable, _ -> module.variable(Spec.STORAGE_FUNCTION, module.type(variable.type())));
    }

    private int[] ids(List<? extends Value> values) {
        int[] ids = new int[values.size()];
        Arrays.setAll(ids, i -> id(values.get(i)));
        return ids;
    }

    private int id(Value value) {
        return switch (value) {
            case Constant constant -> module.constant(constant);
            case Scalar scalar -> memory.scalar(scalar);
            case Temp temp -> requireNonNull(temps.get(temp));
        };
    }
}
