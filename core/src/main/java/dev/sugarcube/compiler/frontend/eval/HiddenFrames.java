package dev.sugarcube.compiler.frontend.eval;

import dev.sugarcube.Accumulator;
import dev.sugarcube.Item;
import dev.sugarcube.Reduction;
import dev.sugarcube.RowValues;
import dev.sugarcube.Subgroup;
import dev.sugarcube.Tile;
import dev.sugarcube.TilePipeline;
import dev.sugarcube.TilePosition;
import dev.sugarcube.TiledMatrix;
import dev.sugarcube.routines.tiles.Tiles;
import dev.sugarcube.routines.values.LongRange;
import dev.sugarcube.routines.values.Volume;
import dev.sugarcube.routines.values.WordSplitter;
import java.util.Set;

/** The classes whose code counts as part of the user's line that calls it, so that diagnostics leave their frames out. */
final class HiddenFrames {
    private static final Set<Class<?>> NEST_HOSTS = Set.of(
            LongRange.class,
            Volume.class,
            Item.class,
            Subgroup.class,
            Reduction.class,
            WordSplitter.class,
            Accumulator.class,
            RowValues.class,
            Tile.class,
            TiledMatrix.class,
            TilePipeline.class,
            TilePosition.class);

    private HiddenFrames() {}

    static boolean contains(Class<?> type) {
        return NEST_HOSTS.contains(type.getNestHost())
                || type.getPackageName().startsWith(Tiles.class.getPackageName());
    }
}
