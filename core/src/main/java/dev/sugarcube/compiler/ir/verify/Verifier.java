package dev.sugarcube.compiler.ir.verify;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.Buffer;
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
import dev.sugarcube.compiler.ir.Memory;
import dev.sugarcube.compiler.ir.Regions;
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
import dev.sugarcube.compiler.ir.UnaryOp;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.print.Printer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Checks types, scopes and jumps, so that a fault of the compiler stops here and never reaches a driver. */
public final class Verifier {
    /** For each temp that has been defined, whether it is in scope. */
    private final TempMap<Boolean> inScope = new TempMap<>();

    private final Map<Label, Stmt> enclosing = new HashMap<>();

    private Verifier() {}

    /** Returns the proof that the kernel is well formed, or throws an {@link IllegalStateException}. */
    public static VerifiedKernel verify(Kernel kernel) {
        Verifier verifier = new Verifier();
        kernel.subroutines().forEach(verifier::subroutine);
        verifier.region(kernel.body(), List.of(), List.of());
        return new VerifiedKernel(kernel);
    }

    private void subroutine(Subroutine subroutine) {
        Regions.forEach(
                subroutine.body(),
                stmt -> require(Subroutine.mayHold(stmt), "a subroutine has what only a kernel may", stmt));
        region(subroutine.body(), subroutine.parameters(), subroutine.results());
    }

    private boolean isInScope(Value value) {
        return !(value instanceof Temp temp) || Boolean.TRUE.equals(inScope.get(temp));
    }

    private void region(List<Stmt> region, List<Temp> parameters, List<Value> results) {
        List<Temp> scope = new ArrayList<>();
        define(parameters, scope);
        for (int i = 0; i < region.size(); i++) {
            Stmt stmt = region.get(i);
            for (Value operand : stmt.operands()) {
                require(isInScope(operand), "an operand is out of scope", stmt);
            }
            require(isWellTyped(stmt), "types do not match", stmt);
            require(i == region.size() - 1 || Regions.completes(stmt), "code follows a jump", stmt);
            nested(stmt);
            if (!(stmt instanceof Loop)) {
                define(stmt.defined(), scope);
            }
        }
        for (Value result : results) {
            if (!isInScope(result)) {
                throw new IllegalStateException("Malformed IR: a subroutine's result is out of scope");
            }
        }
        scope.forEach(temp -> inScope.put(temp, false));
    }

    private void nested(Stmt stmt) {
        if (stmt instanceof If branch) {
            region(branch.then(), List.of(), List.of());
            region(branch.otherwise(), List.of(), List.of());
        } else if (stmt instanceof Block(var label, var _, var body)) {
            require(!Regions.completes(body), "a block's body reaches its end", stmt);
            require(Regions.breaksTo(body, label), "nothing breaks to a block", stmt);
            labelled(label, stmt, body, List.of());
        } else if (stmt instanceof Loop(var label, var parameters, var _, var body)) {
            require(parameters.isEmpty() || !Regions.completes(body), "a loop repeats without values", stmt);
            labelled(label, stmt, body, parameters);
        }
    }

    private void labelled(Label label, Stmt stmt, List<Stmt> body, List<Temp> parameters) {
        require(enclosing.put(label, stmt) == null, "a label is used twice", stmt);
        region(body, parameters, List.of());
        enclosing.remove(label);
    }

    private void define(List<Temp> temps, List<Temp> scope) {
        for (Temp temp : temps) {
            if (!inScope.put(temp, true)) {
                throw new IllegalStateException("Malformed IR: a temp is defined twice");
            }
            scope.add(temp);
        }
    }

    private boolean isWellTyped(Stmt stmt) {
        return switch (stmt) {
            case Let(var result, var expr, var _) -> result.type() == expr.type() && isWellTyped(expr);
            case Store(var memory, var index, var value, var _) ->
                fits(memory, index, List.of(value))
                        && !(memory instanceof LocalArray array
                                && !array.table().isEmpty());
            case Assign(var variable, var value) -> variable.type() == value.type();

            case LoadWide(var results, var memory, var index) -> fits(memory, index, results);
            case StoreWide(var memory, var index, var values) -> fits(memory, index, values);
            case Invoke(var results, var callee, var arguments, var _) ->
                sameTypes(callee.parameters(), arguments)
                        && sameTypes(results, callee.results())
                        && Stream.concat(arguments.stream(), results.stream())
                                .noneMatch(value -> value.type() == Type.BOOL);
            case If branch -> branch.test().type() == Type.BOOL;
            case Block _, Barrier _, TileStep _ -> true;
            case Allocate allocate -> allocate.array().isShared();
            case Loop loop -> sameTypes(loop.parameters(), loop.initial());
            case Break(var label, var values) ->
                enclosing.get(label) instanceof Block block
                        ? sameTypes(block.results(), values)
                        : enclosing.containsKey(label) && values.isEmpty();
            case Continue(var label, var values) ->
                enclosing.get(label) instanceof Loop loop && sameTypes(loop.parameters(), values);
            case Fail(var failure, var values) -> failure.formats().size() <= values.size();
        };
    }

    private static boolean isWellTyped(Expr expr) {
        Type type = expr.type();
        return switch (expr) {
            case Unary(var op, var _) when op.countsBits() || op == UnaryOp.REVERSE_BITS -> type == Type.I32;
            case Binary(var op, var _, var right)
            when op.isUnsignedDivision() -> type.isInteger() && right.type() == type;
            case Unary(var op, var _) ->
                op == UnaryOp.NOT ? type == Type.BOOL : type.isFloat() || (op == UnaryOp.NEGATE && type.isInteger());
            case Binary(var op, var _, var right) ->
                op.isShift()
                        ? type.isInteger() && right.type() == Type.I32
                        : right.type() == type && (op.isLogic() ? !type.isFloat() : type != Type.BOOL);
            case Compare(var relation, var left, var right) ->
                left.type() == right.type()
                        && (left.type().isInteger() || (left.type().isFloat() && !relation.isUnsigned()));
            case Select(var test, var _, var ifFalse) -> test.type() == Type.BOOL && ifFalse.type() == type;
            case Convert(var _, var operand) ->
                type != Type.BOOL && operand.type() != Type.BOOL && operand.type() != type;
            case Bitcast(var _, var operand) -> operand.type().bits() == type.bits() && operand.type() != type;
            case Call(var function, var operands) ->
                operands.size() == function.arity()
                        && function.takes(operands.getFirst().type())
                        && operands.stream().map(Value::type).distinct().count() == 1;
            case Load(var memory, var index) -> fits(memory, index, List.of());
            case Atomic(var op, var memory, var index, var values) ->
                values.size() == op.arity()
                        && (fits(memory, index, values)
                                || (op == AtomicOp.ADD
                                        && type == Type.F32
                                        && values.getFirst().type() == Type.F64
                                        && fits(memory, index, List.of())));
            case Exchange(var op, var operands) ->
                operands.stream().map(Value::type).toList().equals(op.operandTypes());
            case Position _, Start _, Get _ -> true;
        };
    }

    private static boolean fits(Memory memory, Value index, List<? extends Value> values) {
        return (index.type() == Type.I32 || (index.type() == Type.I64 && memory instanceof Buffer))
                && values.stream()
                        .allMatch(value -> value.type() == memory.element().type());
    }

    private static boolean sameTypes(List<Temp> expected, List<Value> actual) {
        if (expected.size() != actual.size()) {
            return false;
        }
        for (int i = 0; i < expected.size(); i++) {
            if (expected.get(i).type() != actual.get(i).type()) {
                return false;
            }
        }
        return true;
    }

    private static void require(boolean holds, String problem, Stmt stmt) {
        if (!holds) {
            throw new IllegalStateException("Malformed IR: " + problem + " in\n" + Printer.print(List.of(stmt)));
        }
    }
}
