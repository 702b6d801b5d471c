package dev.sugarcube.compiler.ir;

import dev.sugarcube.compiler.ir.source.Site;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One step of a region. A region is a list of these, and a scope for the temps that they define. */
public sealed interface Stmt {
    /** The values that this statement itself reads, leaving out those of its regions. */
    default List<Value> operands() {
        return switch (this) {
            case Let let -> let.expr().operands();
            case Store store -> List.of(store.index(), store.value());
            case Assign assign -> List.of(assign.value());
            case LoadWide load -> List.of(load.index());
            case StoreWide store ->
                Stream.concat(Stream.of(store.index()), store.values().stream()).toList();
            case TileStep step -> step.operands();
            case Invoke call -> call.arguments();
            case If branch -> List.of(branch.test());
            case Loop loop -> loop.initial();
            case Break jump -> jump.values();
            case Continue jump -> jump.values();
            case Fail fail -> fail.values();
            case Block _, Barrier _, Allocate _ -> List.of();
        };
    }

    /** The temps that this statement itself defines. */
    default List<Temp> defined() {
        return List.of();
    }

    default List<List<Stmt>> regions() {
        return List.of();
    }

    record Let(Temp result, Expr expr, Site site) implements Stmt {
        @Override
        public List<Temp> defined() {
            return List.of(result);
        }
    }

    /** Stores a value that fits the memory's element. */
    record Store(Memory memory, Value index, Value value, Site site) implements Stmt {}

    record Assign(Variable variable, Value value) implements Stmt {}

    /** Loads neighbouring elements in one access. Their address is a multiple of their total size. */
    record LoadWide(List<Temp> results, Memory memory, Value index) implements Stmt {
        @Override
        public List<Temp> defined() {
            return results;
        }
    }

    /** The counterpart of {@link LoadWide}. */
    record StoreWide(Memory memory, Value index, List<Value> values) implements Stmt {}

    /**
     * Waits for the other items of the scope, and makes what they stored to shared arrays visible.
     *
     * @param ordersBuffers whether it does that for buffers too
     */
    record Barrier(Scope scope, boolean ordersBuffers, Site site) implements Stmt {}

    /** Makes a shared array for the whole group, and fills it with zeros unless it is part of a tile. */
    record Allocate(LocalArray array, Site site) implements Stmt {}

    /** An instruction of a device's matrix units or copy engine. */
    record TileStep(TileOp op, List<Temp> results, List<Memory> memories, List<Value> operands, Site site)
            implements Stmt {
        @Override
        public List<Temp> defined() {
            return results;
        }

        /** An operand that is a constant. */
        public int known(int operand) {
            return (int) ((Constant) operands.get(operand)).bits();
        }

        public LocalArray array(int memory) {
            return (LocalArray) memories.get(memory);
        }
    }

    record Invoke(List<Temp> results, Subroutine callee, List<Value> arguments, Site site) implements Stmt {
        @Override
        public List<Temp> defined() {
            return results;
        }
    }

    record If(Value test, List<Stmt> then, List<Stmt> otherwise) implements Stmt {
        @Override
        public List<List<Stmt>> regions() {
            return List.of(then, otherwise);
        }

        /**
         * The mark, if this is one: a failure whose test is never true. It stands before each jump to an exception's handler,
         * so that what proves a check needless also removes a check that is caught.
         */
        public @Nullable Fail caught() {
            return then.size() == 1 && then.getFirst() instanceof Fail fail && fail.isMark() && otherwise.isEmpty()
                    ? fail
                    : null;
        }
    }

    /** Runs its body, which never reaches its end, until a {@link Break} to the label gives the results. */
    record Block(Label label, List<Temp> results, List<Stmt> body) implements Stmt {
        @Override
        public List<Temp> defined() {
            return results;
        }

        @Override
        public List<List<Stmt>> regions() {
            return List.of(body);
        }
    }

    /**
     * Runs its body again at each {@link Continue} to the label. The front end leaves a loop only by a jump to an
     * enclosing block. Once exits are structured, a loop has no parameters, repeats at the end of its body too, and is
     * left by a {@link Break} to its own label.
     */
    record Loop(Label label, List<Temp> parameters, List<Value> initial, List<Stmt> body) implements Stmt {
        @Override
        public List<Temp> defined() {
            return parameters;
        }

        @Override
        public List<List<Stmt>> regions() {
            return List.of(body);
        }
    }

    record Break(Label label, List<Value> values) implements Stmt {}

    record Continue(Label label, List<Value> values) implements Stmt {}

    /** Ends the item and fails the launch. */
    record Fail(Failure failure, List<Value> values) implements Stmt {
        /** See {@link If#caught}. */
        public boolean isMark() {
            return failure.reason() == Failure.Reason.CAUGHT;
        }
    }
}
