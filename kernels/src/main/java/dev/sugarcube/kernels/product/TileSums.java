package dev.sugarcube.kernels.product;

import dev.sugarcube.Accumulator;
import dev.sugarcube.AccumulatorOfDoubles;
import dev.sugarcube.AccumulatorOfInts;
import dev.sugarcube.Item;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.kernels.types.ElementType;
import dev.sugarcube.kernels.types.FloatType;
import dev.sugarcube.kernels.types.RealType;

/** The accumulator of a product's type of sums, so that one kernel serves all. */
sealed interface TileSums {
    /** Gives what is to be stored for a sum. */
    interface Update {
        Number apply(int row, int column, Number sum);
    }

    interface Area {
        boolean has(int row, int column);
    }

    static TileSums zeros(Item item, Product<?> product, int rows, int columns) {
        if (product.type() instanceof FloatType) {
            return new Floats(Accumulator.zeros(item, rows, columns));
        }
        if (product.type() instanceof RealType) {
            return new Doubles(AccumulatorOfDoubles.zeros(item, rows, columns));
        }
        boolean endAsFloats = !(product.finish() instanceof Finish.Unchanged)
                && ElementType.of(product.out().array()) instanceof RealType;
        return new Ints(AccumulatorOfInts.zeros(item, rows, columns), endAsFloats);
    }

    void multiplyAdd(Tile left, Tile right);

    /** Leaves zeros outside the area. It is called once, unless the product has no epilogue. */
    void update(Update update, Area area);

    void store(TiledMatrix matrix, TilePosition position);

    record Floats(Accumulator sums) implements TileSums {
        @Override
        public void multiplyAdd(Tile left, Tile right) {
            sums.multiplyAdd(left, right);
        }

        @Override
        public void update(Update update, Area area) {
            sums.update((row, column, sum) ->
                    area.has(row, column) ? update.apply(row, column, sum).floatValue() : 0);
        }

        @Override
        public void store(TiledMatrix matrix, TilePosition position) {
            sums.store(matrix, position);
        }
    }

    record Doubles(AccumulatorOfDoubles sums) implements TileSums {
        @Override
        public void multiplyAdd(Tile left, Tile right) {
            sums.multiplyAdd(left, right);
        }

        @Override
        public void update(Update update, Area area) {
            sums.update((row, column, sum) ->
                    area.has(row, column) ? update.apply(row, column, sum).doubleValue() : 0);
        }

        @Override
        public void store(TiledMatrix matrix, TilePosition position) {
            sums.store(matrix, position);
        }
    }

    /** If they end as floats, the update leaves the bits of those. It runs in a branch, which cannot make an accumulator. */
    record Ints(AccumulatorOfInts sums, boolean endAsFloats) implements TileSums {
        @Override
        public void multiplyAdd(Tile left, Tile right) {
            sums.multiplyAdd(left, right);
        }

        @Override
        public void update(Update update, Area area) {
            sums.update((row, column, sum) -> {
                if (!area.has(row, column)) {
                    return 0;
                }
                Number result = update.apply(row, column, sum);
                return endAsFloats ? Float.floatToRawIntBits(result.floatValue()) : result.intValue();
            });
        }

        @Override
        public void store(TiledMatrix matrix, TilePosition position) {
            if (endAsFloats) {
                sums.toFloats((_, _, bits) -> Float.intBitsToFloat(bits)).store(matrix, position);
            } else {
                sums.store(matrix, position);
            }
        }
    }
}
