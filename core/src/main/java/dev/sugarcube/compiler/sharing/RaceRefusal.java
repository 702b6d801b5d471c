package dev.sugarcube.compiler.sharing;

import dev.sugarcube.KernelCompileException;
import dev.sugarcube.compiler.frontend.capture.Arguments;
import dev.sugarcube.compiler.ir.Shape;
import dev.sugarcube.compiler.ir.source.Diagnostic;
import dev.sugarcube.compiler.sharing.Prover.Party;
import dev.sugarcube.compiler.sharing.Prover.Suspects;

/** Explains a race that follows from the indices. */
final class RaceRefusal {
    private RaceRefusal() {}

    /** A read, if there is one, is the first of the two. */
    static KernelCompileException of(Suspects race, Shape shape, Arguments arguments) {
        Party first = race.first();
        Party second = race.second();
        String element = elementOf(first, arguments);
        if (!first.access().memory().equals(second.access().memory())) {
            element += ", which is " + elementOf(second, arguments);
        }
        return new Diagnostic(
                        "Race on " + element + ": " + deed(first, shape, arguments) + ", and "
                                + deed(second, shape, arguments),
                        first.access().site(),
                        first.access().fixAgainst(second.access(), shape.inOneGroup(first.column(), second.column())))
                .toRefusal();
    }

    private static String elementOf(Party party, Arguments arguments) {
        return "element " + party.index() + " of "
                + arguments.describe(party.access().memory());
    }

    private static String deed(Party party, Shape shape, Arguments arguments) {
        return party.access()
                .describe(shape.describeItem(
                        party.column(), party.row(), arguments.scalars(), arguments.itemNames(shape)));
    }
}
