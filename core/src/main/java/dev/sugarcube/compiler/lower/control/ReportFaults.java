package dev.sugarcube.compiler.lower.control;

import dev.sugarcube.compiler.ir.AtomicOp;
import dev.sugarcube.compiler.ir.BinaryOp;
import dev.sugarcube.compiler.ir.Buffer;
import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.Coordinate;
import dev.sugarcube.compiler.ir.Expr.Atomic;
import dev.sugarcube.compiler.ir.Expr.Position;
import dev.sugarcube.compiler.ir.Failure;
import dev.sugarcube.compiler.ir.Kernel;
import dev.sugarcube.compiler.ir.Label;
import dev.sugarcube.compiler.ir.Regions;
import dev.sugarcube.compiler.ir.Relation;
import dev.sugarcube.compiler.ir.Stmt;
import dev.sugarcube.compiler.ir.Stmt.Break;
import dev.sugarcube.compiler.ir.Stmt.Fail;
import dev.sugarcube.compiler.ir.Temp;
import dev.sugarcube.compiler.ir.Type;
import dev.sugarcube.compiler.ir.Value;
import dev.sugarcube.compiler.ir.abi.FaultRecord;
import dev.sugarcube.compiler.ir.build.Rewriter;
import dev.sugarcube.compiler.ir.source.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Turns each failure into a jump past the rest of the item, to shared code that fills in the {@link FaultRecord}. */
public class ReportFaults extends Rewriter {
    private final List<Failure> failures = new ArrayList<>();
    private final int halves;
    private Label failed = new Label();

    public ReportFaults(Kernel kernel) {
        int mostValues = Regions.all(kernel.body(), Fail.class).stream()
                .mapToInt(fail -> fail.values().size())
                .max()
                .orElse(0);
        this.halves = 2 * Math.min(mostValues, FaultRecord.MAX_VALUES);
    }

    /** A kernel without {@link Fail} statements, and the failures that its records refer to by position. */
    public record Result(Kernel kernel, List<Failure> failures) {}

    public static Result apply(Kernel kernel) {
        if (!canFail(kernel.body())) {
            return new Result(kernel, List.of());
        }
        ReportFaults pass = new ReportFaults(kernel);
        return pass.result(kernel, () -> pass.catching(() -> pass.append(kernel.body()), () -> {}));
    }

    public static boolean canFail(List<Stmt> region) {
        return Regions.any(region, Fail.class::isInstance);
    }

    public final Result result(Kernel kernel, Runnable body) {
        return new Result(kernel.withBody(ir.region(body)), failures);
    }

    /** Appends code whose failures end it, write the record and then run the handler. */
    public final void catching(Runnable code, Runnable handler) {
        failed = new Label();
        ir.block(done -> {
            List<Temp> carried =
                    Stream.generate(() -> new Temp(Type.I32)).limit(1L + halves).toList();
            List<? extends Value> words = ir.block(failed, carried, ir.region(() -> {
                code.run();
                ir.leave(done);
            }));
            ir.at(Site.GENERATED);
            Value earlier =
                    ir.emit(new Atomic(AtomicOp.OR, Buffer.FAULTS, Constant.of(FaultRecord.CLAIMED), Constant.of(1)));
            ir.when(ir.compare(Relation.EQUAL, earlier, Constant.of(0)), () -> {
                write(FaultRecord.FAILURE, words.getFirst());
                write(FaultRecord.COLUMN, expr(new Position(Coordinate.COLUMN)));
                write(FaultRecord.ROW, expr(new Position(Coordinate.ROW)));
                for (int i = 0; i < halves; i++) {
                    write(FaultRecord.VALUES + i, words.get(1 + i));
                }
            });
            handler.run();
        });
    }

    private void write(int field, Value value) {
        ir.store(Buffer.FAULTS, Constant.of(field), value);
    }

    @Override
    protected void stmt(Stmt stmt) {
        if (!(stmt instanceof Fail(var failure, var shown))) {
            super.stmt(stmt);
            return;
        }
        List<Value> words = new ArrayList<>(List.of(Constant.of(failures.size())));
        failures.add(failure);
        for (int i = 0; i < halves / 2; i++) {
            Value value = i < shown.size() ? value(shown.get(i)) : Constant.of(0);
            Value bits = ir.bitsOf(value);
            words.add(ir.convert(Type.I32, bits));
            words.add(
                    bits.type() == Type.I64
                            ? ir.convert(Type.I32, ir.binary(BinaryOp.SHIFT_RIGHT, bits, 32))
                            : Constant.of(0));
        }
        ir.add(new Break(failed, words));
    }
}
