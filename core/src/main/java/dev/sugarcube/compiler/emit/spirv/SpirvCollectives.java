package dev.sugarcube.compiler.emit.spirv;

import dev.sugarcube.compiler.ir.Constant;
import dev.sugarcube.compiler.ir.ExchangeOp;
import dev.sugarcube.compiler.ir.Scope;
import dev.sugarcube.compiler.ir.Stmt.Barrier;
import dev.sugarcube.compiler.ir.Type;

/** Barriers and subgroup operations. */
record SpirvCollectives(SpirvModule module, SpirvTarget.Subgroups subgroups) {
    void barrier(Barrier barrier) {
        int scope = scope(barrier.scope());
        int semantics = Spec.SEMANTICS_ACQUIRE_RELEASE
                | Spec.SEMANTICS_WORKGROUP_MEMORY
                | (barrier.ordersBuffers() ? Spec.SEMANTICS_UNIFORM_MEMORY : 0)
                | (module.hasVulkanModel ? Spec.SEMANTICS_MAKE_AVAILABLE | Spec.SEMANTICS_MAKE_VISIBLE : 0);
        if (barrier.scope() == Scope.SUBGROUP && subgroups.needNoWait()) {
            module.code.add(Op.MEMORY_BARRIER, scope, module.constant(Constant.of(semantics)));
        } else {
            module.code.add(Op.CONTROL_BARRIER, scope, scope, module.constant(Constant.of(semantics)));
        }
    }

    int exchange(ExchangeOp op, int... operands) {
        int word = module.type(Type.I32);
        int exchanged = switch (op) {
            case HARDWARE_SHUFFLE -> {
                module.require(Spec.CAPABILITY_SUBGROUP_SHUFFLE);
                yield module.op(Op.GROUP_NON_UNIFORM_SHUFFLE, word, scope(Scope.SUBGROUP), operands[0], operands[1]);
            }
            case HARDWARE_BALLOT -> {
                module.require(Spec.CAPABILITY_SUBGROUP_BALLOT);
                int words = module.op(
                        Op.GROUP_NON_UNIFORM_BALLOT, module.vector(word, 4), scope(Scope.SUBGROUP), operands[0]);
                yield module.op(Op.VECTOR_EXTRACT_DYNAMIC, word, words, operands[1]);
            }
            case SHUFFLE, BROADCAST, BALLOT, GROUP_BROADCAST -> throw SpirvOperators.notLowered(op);
        };
        return module.snapshot(word, exchanged);
    }

    private int scope(Scope scope) {
        if (scope == Scope.SUBGROUP) {
            module.require(Spec.CAPABILITY_SUBGROUPS);
        }
        return module.constant(Constant.of(scope == Scope.GROUP ? Spec.SCOPE_WORKGROUP : Spec.SCOPE_SUBGROUP));
    }
}
