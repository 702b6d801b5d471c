package dev.sugarcube.generator;

import static dev.sugarcube.generator.Dice.choice;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Writes expressions that have exactly the type asked for and can be an operand without further parentheses. */
final class Expressions {
    private final Draft draft;

    Expressions(Draft draft) {
        this.draft = draft;
    }

    String of(Primitive type, Scope scope, int depth) {
        return SubnormalWatch.mark(type, depth <= 0 ? leaf(type, scope) : compound(type, scope, depth - 1));
    }

    String condition(Scope scope) {
        return test(scope, draft.dice.between(0, 1));
    }

    /** Writes an assignment to a variable or an array element, without parentheses. */
    String assignment(String target, Primitive type, Scope scope, int depth) {
        Dice dice = draft.dice;
        if (type == Primitive.BOOLEAN) {
            return target + dice.pick(" = ", " &= ", " |= ", " ^= ") + of(type, scope, depth);
        }
        int ifIntegral = type.isFloating() ? 0 : 1;
        return dice.choose(
                choice(3, () -> target + " = " + of(type, scope, depth)),
                choice(4, () -> target + dice.pick(" += ", " -= ", " *= ") + of(type, scope, depth)),
                choice(1, () -> target + dice.pick(" += ", " -= ", " *= ") + of(dice.numericType(), scope, depth)),
                choice(1, () -> target + " " + divisionOperator(type) + "= " + divisor(type, scope, depth)),
                choice(2, () -> dice.pick("%s++", "%s--", "++%s", "--%s").formatted(target)),
                choice(
                        2 * ifIntegral,
                        () -> target + dice.pick(" &= ", " |= ", " ^= ") + of(dice.integralType(), scope, depth)),
                choice(
                        ifIntegral,
                        () -> target + dice.pick(" <<= ", " >>= ", " >>>= ") + of(dice.integralType(), scope, depth)));
    }

    private String leaf(Primitive type, Scope scope) {
        Dice dice = draft.dice;
        List<Scope.Variable> variables = scope.variables(type);
        int ifInLambda = scope.inLambda ? 1 : 0;
        return dice.choose(
                choice(variables.isEmpty() ? 0 : 10, () -> dice.pick(variables).name()),
                choice(variables.isEmpty() && !scope.inLambda ? 6 : 0, () -> convertedVariable(type, scope)),
                choice(4 * ifInLambda, () -> draft.fullInput(type).name() + "[i]"),
                choice(ifInLambda, () -> draft.scalar(type)),
                choice(2, () -> type.literal(type.randomValue(dice))));
    }

    private String convertedVariable(Primitive type, Scope scope) {
        Scope.Variable variable = draft.dice.pick(scope.variables);
        String number =
                variable.type() == Primitive.BOOLEAN ? Primitive.BOOLEAN.digest(variable.name()) : variable.name();
        return type == Primitive.BOOLEAN ? "(" + number + " > 1)" : cast(type, number);
    }

    private String compound(Primitive type, Scope scope, int depth) {
        Dice dice = draft.dice;
        List<Scope.Variable> targets = scope.variables(type).stream()
                .filter(Scope.Variable::assignable)
                .toList();
        int ifRoom = scope.room > 0 && draft.hasStatementsLeft() ? 1 : 0;
        return dice.choose(
                choice(24, () -> type == Primitive.BOOLEAN ? test(scope, depth) : arithmetic(type, scope, depth)),
                choice(4, () -> leaf(type, scope)),
                choice(
                        3,
                        () -> "(%s ? %s : %s)"
                                .formatted(test(scope, depth), of(type, scope, depth), of(type, scope, depth))),
                choice(
                        targets.isEmpty() ? 0 : 3,
                        () -> "(" + assignment(dice.pick(targets).name(), type, scope, depth) + ")"),
                choice(scope.inLambda || !scope.arrays(type).isEmpty() ? 6 : 0, () -> draft.accesses.read(type, scope)),
                choice(
                        type == Primitive.INT && !scope.references.isEmpty() ? 12 : 0,
                        () -> draft.references.number(scope)),
                choice(2 * ifRoom, () -> draft.helpers.call(type, scope)),
                choice(ifRoom, () -> draft.switches.expression(type, scope)));
    }

    private String test(Scope scope, int depth) {
        Dice dice = draft.dice;
        return dice.choose(
                choice(6, () -> comparison(scope, depth)),
                choice(scope.references.isEmpty() ? 0 : 3, () -> draft.references.test(scope)),
                choice(
                        2,
                        () -> "((%s & %d) == 0)".formatted(of(dice.integralType(), scope, depth), dice.between(1, 3))),
                choice(1, () -> "(!" + comparison(scope, depth) + ")"),
                choice(1, () -> of(Primitive.BOOLEAN, scope, 0)),
                choice(
                        depth > 0 ? 8 : 0,
                        () -> binary(
                                test(scope, depth - 1),
                                dice.pick("&&", "&&", "&&", "||", "||", "||", "&", "|", "^", "==", "!="),
                                dice.percent(50) ? comparison(scope, depth) : of(Primitive.BOOLEAN, scope, depth))));
    }

    private String comparison(Scope scope, int depth) {
        Dice dice = draft.dice;
        Primitive left = dice.numericType();
        Primitive right = dice.percent(80) ? left : dice.numericType();
        return binary(
                of(left, scope, depth), dice.pick("<", "<=", ">", ">=", "<", ">", "==", "!="), of(right, scope, 0));
    }

    private String arithmetic(Primitive type, Scope scope, int depth) {
        Dice dice = draft.dice;
        if (type.isNarrow()) {
            return cast(
                    type,
                    dice.percent(60) ? arithmetic(Primitive.INT, scope, depth) : of(dice.numericType(), scope, depth));
        }
        Supplier<String> same = () -> of(type, scope, depth);
        Supplier<String> promoted = () -> of(dice.percent(80) ? type : promotableTo(type), scope, depth);
        int ifIntegral = type.isFloating() ? 0 : 1;
        int ifFloating = 1 - ifIntegral;
        return dice.choose(
                choice(10, () -> binary(same.get(), dice.pick("+", "-", "*"), promoted.get())),
                choice(3, () -> binary(same.get(), divisionOperator(type), divisor(type, scope, depth))),
                choice(4, () -> cast(type, of(dice.numericType(), scope, depth))),
                choice(1, () -> "(-" + same.get() + ")"),
                choice(2, () -> "Math.%s(%s, %s)".formatted(dice.pick("min", "max"), same.get(), same.get())),
                choice(1, () -> "Math.abs(" + same.get() + ")"),
                choice(3 * ifIntegral, () -> binary(same.get(), dice.pick("&", "|", "^"), promoted.get())),
                choice(
                        3 * ifIntegral,
                        () -> binary(same.get(), dice.pick("<<", ">>", ">>>"), of(dice.integralType(), scope, depth))),
                choice(ifIntegral, () -> "(~" + same.get() + ")"),
                choice(ifFloating, () -> cast(type, "Math.sqrt(" + same.get() + ")")),
                choice(
                        ifFloating,
                        () -> cast(type, "Math." + dice.pick("floor", "ceil", "rint") + "(" + same.get() + ")")));
    }

    private Primitive promotableTo(Primitive type) {
        return draft.dice.pick(Stream.of(Primitive.values())
                .filter(other -> other != Primitive.BOOLEAN && other.compareTo(type) < 0)
                .toList());
    }

    private String divisionOperator(Primitive type) {
        // An exact floating remainder is a long loop, slow to compile.
        return draft.dice.percent(type.isFloating() ? 15 : 50) ? "%" : "/";
    }

    private String divisor(Primitive type, Scope scope, int depth) {
        Dice dice = draft.dice;
        if (type.isFloating() || draft.takeHazard(30)) {
            return of(type, scope, depth);
        }
        List<Scope.Variable> variables = scope.variables(type);
        return dice.choose(
                choice(2, () -> "(" + of(type, scope, depth) + " | 1)"),
                choice(
                        2,
                        () -> dice.pick("2", "3", "7", "8", "10", "255", "(-1)", "(-4)", "(-5)", "Integer.MIN_VALUE")),
                choice(1, () -> "((" + of(type, scope, depth) + " & 15) + 1)"),
                choice(
                        variables.isEmpty() ? 0 : 2,
                        () -> "(%1$s == 0 ? -1 : %1$s)"
                                .formatted(dice.pick(variables).name())));
    }

    private static String binary(String left, String operator, String right) {
        return "(" + left + " " + operator + " " + right + ")";
    }

    private static String cast(Primitive type, String operand) {
        return "((" + type + ") " + operand + ")";
    }
}
