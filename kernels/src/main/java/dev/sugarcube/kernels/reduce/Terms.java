package dev.sugarcube.kernels.reduce;

import dev.sugarcube.kernels.common.Line;
import dev.sugarcube.kernels.common.Monoid;
import dev.sugarcube.kernels.common.Striping;

/** The values that a reduction combines. */
public interface Terms<T> extends Line.Source<T> {
    /** The positions that one member of a team takes in one part of a line. */
    record Share(Striping striping, Line line, int part, int tilesPerPart, int member) {
        <T> T fold(Monoid<T> monoid, Line.Source<T> source) {
            return striping.sweep(
                    line,
                    part,
                    tilesPerPart,
                    member,
                    source,
                    (exists, value) -> monoid.packing().select(exists, value, monoid.identity()),
                    monoid.identity(),
                    (total, values) -> monoid.combine(total, values.fold(monoid.combiner())));
        }

        /** Takes the same positions one at a time. That is slow, but takes few registers however the steps are guarded. */
        <T> T foldSingly(Monoid<T> monoid, Line.Source<T> source) {
            int wholeTiles = line.length() / striping.tileLength();
            T total = monoid.identity();
            for (int tile = part * tilesPerPart; tile < Math.min((part + 1) * tilesPerPart, wholeTiles); tile++) {
                T ofTile = monoid.identity();
                for (int slot = 0; slot < striping.perMember(); slot++) {
                    int position = tile * striping.tileLength() + member * striping.runLength() + striping.ahead(slot);
                    ofTile = monoid.combine(ofTile, source.at(line.index(position), position));
                }
                total = monoid.combine(total, ofTile);
            }
            int start = wholeTiles * striping.tileLength();
            int rest = part == wholeTiles / tilesPerPart ? line.length() - start : 0;
            for (int ahead = member; ahead < rest; ahead += striping.members()) {
                total = monoid.combine(total, source.at(line.index(start + ahead), start + ahead));
            }
            return total;
        }
    }

    /** Combines the terms of a share. This is the hot loop, so terms may have a cheaper way than one by one. */
    default T combine(Monoid<T> monoid, Share share) {
        return share.fold(monoid, this);
    }
}
