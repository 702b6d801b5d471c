package dev.sugarcube.kernels.fft;

/**
 * Transforms between reals and the first half of their spectrum, whose other half is its mirrored conjugate. An even length takes
 * a complex transform of half that length, whose points are the pairs of reals.
 */
record Reals(Precision precision, Transforms transforms) {
    /** The length of that complex transform. */
    static int complexLength(int length) {
        return length % 2 == 0 ? length / 2 : length;
    }

    /** Takes the real parts of the source's points. */
    void toSpectrum(Batch batch) {
        Precision precision = this.precision;
        int half = batch.length() / 2;
        Source from = batch.source();
        Sink to = batch.sink();
        if (batch.length() % 2 != 0) {
            Source reals = number -> {
                Source.Line line = from.line(number);
                return k -> precision.of(line.at(k).re(), 0);
            };
            transforms.run(batch.from(reals).into(number -> {
                Sink.Line line = to.line(number);
                return (k, value) -> {
                    if (k.value() <= half) {
                        line.set(k.atMost(half), realIf(precision, k.value() == 0, value));
                    }
                };
            }));
            return;
        }
        Batch packed = batch.withLength(half).from(number -> {
            Source.Line line = from.line(number);
            return k -> precision.of(
                    line.at(k.spread(0, 2)).re(),
                    line.at(k.spread(0, 2).plus(1)).re());
        });
        Engine engine = transforms.steps().engine();
        if (engine.takes(packed, new Extra.Unpack())) {
            engine.run(packed, new Extra.Unpack());
        } else {
            transforms.inTurns(packed, half, this::unpackApart);
        }
    }

    /** For lines that no kernel holds whole. */
    private void unpackApart(Batch packed) {
        Precision precision = this.precision;
        int half = packed.length();
        Roots roots = Roots.of(precision, 2 * half);
        Split places = Split.of(packed.lines(), half / 2 + 1, packed.storesAcross());
        Sink to = packed.sink();
        transforms.steps().workspace().lend(packed, packed.storesAcross(), room -> {
            transforms.run(packed.into(room));
            packed.on().forEach(places.count(), i -> {
                int number = places.line(i);
                int k = places.part(i);
                Source.Line pairs = room.source().line(number);
                Point low = pairs.at(Position.of(k));
                Point high = pairs.at(Position.of(k == 0 ? 0 : half - k).atMost(half - 1));
                Point root = roots.power(k);
                Sink.Line line = to.line(number);
                line.set(Position.of(k), unpacked(precision, low, high, root));
                if (2 * k != half) {
                    line.set(Position.of(half - k), unpacked(precision, high, low, root.scaled(precision.of(-1, 1))));
                }
            });
        });
    }

    /** A point of the reals' spectrum, from the pairs' at its position and the opposite one, and the position's root. */
    static Point unpacked(Precision precision, Point own, Point mirror, Point root) {
        Point half = own.scaled(precision.both(0.5));
        Point even = mirror.scaledPlus(precision.of(0.5, -0.5), half);
        Point odd = mirror.scaledPlus(precision.of(-0.5, 0.5), half).timesMinusI();
        return even.plus(odd.times(root));
    }

    /** Gives the sink the transform of the whole spectrum, as real parts. The batch's length is that of the reals. */
    void fromSpectrum(Batch batch) {
        Precision precision = this.precision;
        int length = batch.length();
        int half = length / 2;
        Source from = batch.source();
        Sink to = batch.sink();
        if (length % 2 != 0) {
            Sink reals = number -> {
                Sink.Line line = to.line(number);
                return (k, value) -> line.set(k, precision.of(value.re(), 0));
            };
            transforms.run(batch.into(reals).from(number -> {
                Source.Line line = from.line(number);
                return k -> realIf(
                                precision,
                                k.value() == 0,
                                line.at(Position.of(Math.min(k.value(), length - k.value()))
                                        .atMost(half)))
                        .scaled(precision.of(1, k.value() > half ? -1 : 1));
            }));
            return;
        }
        Roots roots = Roots.of(precision, length);
        Source packed = number -> {
            Source.Line line = from.line(number);
            return k -> {
                Point own = realIf(precision, k.value() == 0, line.at(k));
                Point mirror = realIf(precision, k.value() == 0, line.at(k.spread(half, -1)))
                        .conjugate();
                return own.plus(mirror)
                        .minus(own.minus(mirror).times(roots.power(k.value())).timesMinusI());
            };
        };
        transforms.run(batch.withLength(half).from(packed).into(number -> {
            Sink.Line line = to.line(number);
            return (k, value) -> {
                line.set(k.spread(0, 2), precision.of(value.re(), 0));
                line.set(k.spread(0, 2).plus(1), precision.of(value.im(), 0));
            };
        }));
    }

    private static Point realIf(Precision precision, boolean test, Point value) {
        return precision.choose(test, precision.of(value.re(), 0), value);
    }
}
