package dev.sugarcube.compiler.emit.ptx;

import static java.util.Objects.requireNonNull;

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
import dev.sugarcube.compiler.ir.LocalArray;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Scalar;
import dev.sugarcube.compiler.ir.Shape;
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
import dev.sugarcube.compiler.ir.abi.TensorMap;
import dev.sugarcube.compiler.ir.print.SourceLines;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.ir.verify.VerifiedKernel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints a kernel whose jumps carry no values as a PTX module. */
final class PtxEmitter {
    private static final int LARGEST_GROUP = 1024;
    private static final int BURST = 8;

    private static final int MAX_NAME_LENGTH = 120;

    /** Where a block or a loop begins, and what follows it. */
    private record Labels(String start, String end) {}

    private final PtxModule module = new PtxModule();
    private final PtxOperators operators = new PtxOperators(module);
    private final PtxGrid grid = new PtxGrid(module);
    private final PtxAddresses addresses;
    private final PtxMemory memory;
    private final PtxRoles roles;
    private final PtxTiles tiles;
    private final PtxCalls calls;
    private final SourceLines lines;
    private final TempMap<String> temps = new TempMap<>();
    private final Map<Variable, String> variables = new HashMap<>();
    private final Map<Label, Labels> labels = new HashMap<>();

    private PtxEmitter(Kernel kernel, Producers producers, List<TensorMap> maps, boolean withLines) {
        this.lines = withLines ? SourceLines.all() : SourceLines.none();
        this.addresses = new PtxAddresses(module, this::name);
        this.calls = new PtxCalls(module, addresses, kernel);
        this.memory = new PtxMemory(module, addresses, kernel.changingBuffers());
        this.roles = new PtxRoles(module, addresses, kernel, producers);
        this.tiles = new PtxTiles(module, addresses, roles, maps, this::register);
    }

    static String emit(VerifiedKernel verified, Signature signature, PtxTarget target, boolean withLines) {
        Kernel kernel = verified.kernel();
        ArgumentBlock arguments = PtxEntry.argumentsOf(signature);
        Producers producers = Producers.of(kernel);
        PtxEmitter emitter = new PtxEmitter(kernel, producers, signature.tensorMaps(), withLines);
        kernel.subroutines().forEach(emitter::subroutine);
        Set<LocalArray> own = Regions.localArrays(kernel.body());
        emitter.addresses.startEntry(
                arguments,
                kernel.localArrays().stream()
                        .filter(array -> own.contains(array) || emitter.calls.isPassed(array))
                        .toList());
        PtxEntry.Blocks blocks = kernel.shape().counts() == Shape.Counts.INDIRECT
                ? PtxEntry.Blocks.INDIRECT
                : producers.formPairs() ? PtxEntry.Blocks.PAIRED : PtxEntry.Blocks.DIRECT;
        emitter.block(blocks, PtxEntry.countsOffset(arguments));
        var entry = new PtxEntry(
                withLines ? entryName(kernel.site().frame()) : "kernel",
                emitter.addresses.sharedBytes(),
                producers.exist() ? Producers.WARPGROUP : 0,
                blocks,
                arguments);
        int maps = signature.tensorMaps().size();
        // One more allows for the padding before them.
        int bytes = entry.parameterBytes() + (maps == 0 ? 0 : maps + 1) * PtxEntry.TENSOR_MAP_BYTES;
        if (bytes > target.maxArgumentBytes()) {
            throw new Diagnostic(
                            "The kernel's captured values take " + bytes + " bytes: this device's limit is "
                                    + target.maxArgumentBytes(),
                            kernel.site(),
                            "pass them in an array.")
                    .toRefusal();
        }
        int residents = Math.max(kernel.shape().residents(), loadsInBursts(kernel, signature) ? 1 : 0);
        return emitter.module.assemble(target, entry, signature, producers.exist() ? 1 : residents);
    }

    /** Whether a loop's loads alone would fill the registers with which two of the largest groups share a multiprocessor. */
    private static boolean loadsInBursts(Kernel kernel, Signature signature) {
        return signature.groupSize() == LARGEST_GROUP
                && Regions.all(kernel.body(), Stmt.Loop.class).stream()
                        .anyMatch(loop -> Regions.all(loop.body(), Stmt.LoadWide.class).stream()
                                        .filter(load -> load.memory() instanceof Buffer)
                                        .count()
                                >= BURST);
    }

    private void block(PtxEntry.Blocks blocks, int countsOffset) {
        switch (blocks) {
            case DIRECT -> group(null);
            case INDIRECT -> grid.forEachGroup(addresses.argument(Type.I64, countsOffset), () -> group(null));
            case PAIRED -> group(grid.inPairs(addresses.argument(Type.I32, countsOffset)));
        }
        module.add("ret");
    }

    private void group(@Nullable PtxCluster cluster) {
        tiles.prefetchMaps();
        roles.append(cluster, program -> {
            variables.clear();
            region(program);
        });
    }

    /** As in {@code java_Blur_41}, for profilers. */
    private static String entryName(StackTraceElement frame) {
        String place =
                SourceLines.describe(frame).replaceFirst("\\.java\\b", "").replaceAll("[^A-Za-z0-9]", "_");
        return "java_" + place.substring(Math.max(0, place.length() - MAX_NAME_LENGTH));
    }

    private void subroutine(Subroutine subroutine) {
        calls.define(subroutine, parameters -> {
            define(subroutine.parameters(), parameters);
            region(subroutine.body());
            return registers(subroutine.results());
        });
        variables.clear();
    }

    private void define(List<Temp> defined, List<String> registers) {
        for (int i = 0; i < defined.size(); i++) {
            temps.put(defined.get(i), registers.get(i));
        }
    }

    private void region(List<Stmt> region) {
        for (Stmt stmt : region) {
            lines.before(stmt).ifPresent(module::line);
            stmt(stmt);
        }
    }

    private void stmt(Stmt stmt) {
        switch (stmt) {
            case Let let -> temps.put(let.result(), expr(let.expr()));
            case Store(var target, var index, var value, var _) ->
                memory.store(target, index, registers(List.of(value)));
            case Assign(var variable, var value) ->
                module.add("mov." + PtxModule.suffix(value.type()), variable(variable), name(value));
            case LoadWide(var results, var buffer, var index) ->
                define(results, memory.load(buffer, index, results.size()));
            case Invoke call -> define(call.results(), calls.call(call.callee(), registers(call.arguments())));
            case StoreWide(var buffer, var index, var values) -> memory.store(buffer, index, registers(values));
            case Barrier barrier -> roles.barrier(barrier.scope());
            case TileStep step -> {
                String result = tiles.step(step);
                if (result != null) {
                    temps.put(step.results().getFirst(), result);
                }
            }
            case If branch -> branch(branch);
            case Block(var label, var _, var body) -> labelled(label, body, false);
            case Loop(var label, var _, var _, var body) -> labelled(label, body, true);
            case Break _, Continue _ -> module.add("bra", destination(stmt));
            case Allocate _, Fail _ ->
                throw PtxOperators.notLowered(stmt.getClass().getSimpleName());
        }
    }

    private String destination(Stmt jump) {
        Labels target = requireNonNull(labels.get(Regions.target(jump)));
        return jump instanceof Break ? target.end() : target.start();
    }

    private void branch(If branch) {
        String test = name(branch.test());
        if (branch.then().size() == 1 && Regions.target(branch.then().getFirst()) != null) {
            module.add("@" + test + " bra", destination(branch.then().getFirst()));
            region(branch.otherwise());
            return;
        }
        String end = module.newName("$L");
        String otherwise = branch.otherwise().isEmpty() ? end : module.newName("$L");
        module.add("@!" + test + " bra", otherwise);
        region(branch.then());
        if (!branch.otherwise().isEmpty()) {
            if (Regions.completes(branch.then())) {
                module.add("bra", end);
            }
            module.place(otherwise);
            region(branch.otherwise());
        }
        module.place(end);
    }

    private void labelled(Label label, List<Stmt> body, boolean repeats) {
        Labels own = new Labels(module.newName("$L"), module.newName("$L"));
        labels.put(label, own);
        if (repeats) {
            module.place(own.start());
        }
        region(body);
        if (repeats && Regions.completes(body)) {
            module.add("bra", own.start());
        }
        module.place(own.end());
    }

    private String expr(Expr expr) {
        Type type = expr.type();
        return switch (expr) {
            case Unary(var op, var operand) -> operators.unary(op, type, register(operand));
            case Binary(var op, var left, var right) -> operators.binary(op, type, term(left), term(right));
            case Compare(var relation, var left, var right) ->
                operators.compare(relation, left.type(), name(left), name(right));
            case Select(var test, var ifTrue, var ifFalse) ->
                operators.select(type, name(test), name(ifTrue), name(ifFalse));
            case Convert(var _, var operand) -> operators.convert(operand.type(), type, register(operand));
            case Bitcast(var _, var operand) -> module.op(type, "mov." + PtxModule.bits(type), register(operand));
            case Call(var function, var operands) ->
                operators.call(
                        function,
                        type,
                        operands.stream()
                                .map(operand -> isLongDouble(operand) ? term(operand) : register(operand))
                                .toArray(String[]::new));
            case Position(var coordinate) -> grid.position(coordinate);
            case Load(var source, var index) -> memory.load(source, index, 1).getFirst();
            case Get(var variable) -> module.op(type, "mov." + PtxModule.suffix(type), variable(variable));
            case Atomic atomic -> memory.atomic(atomic, registers(atomic.values()));
            case Exchange(var op, var operands) ->
                operators.exchange(op, registers(operands).toArray(String[]::new));
            case Start(var buffer) -> addresses.start(buffer);
        };
    }

    private String variable(Variable variable) {
        return variables.computeIfAbsent(variable, _ -> module.register(variable.type()));
    }

    /** A register or a literal. */
    private String name(Value value) {
        return switch (value) {
            case Constant constant -> constant.type() == Type.BOOL ? register(constant) : PtxModule.literal(constant);
            case Scalar scalar -> addresses.input(scalar);
            case Temp temp -> requireNonNull(temps.get(temp));
        };
    }

    /** An operand of arithmetic. */
    private String term(Value value) {
        return isLongDouble(value) ? module.pooled((Constant) value) : name(value);
    }

    /** An instruction has room for only the upper half of a double. Two more would make any other, and one loads it. */
    private static boolean isLongDouble(Value value) {
        return value instanceof Constant constant && constant.type() == Type.F64 && (int) constant.bits() != 0;
    }

    /** For the operands that cannot be literals. */
    private String register(Value value) {
        return value instanceof Constant constant
                ? module.op(value.type(), "mov." + PtxModule.suffix(value.type()), PtxModule.literal(constant))
                : name(value);
    }

    private List<String> registers(List<Value> values) {
        return values.stream().map(this::register).toList();
    }
}
