package dev.sugarcube.compiler.lower.watch;

import dev.sugarcube.compiler.sharing.AccessKind;
import dev.sugarcube.compiler.sharing.AccessKind.Meeting;

/** The accesses that have the same rivals, and so share a record in each cell of a {@link Shadow}. */
record Role(AccessKind kind, Detail detail) {
    enum Detail {
        NONE,
        /** A store that has left its element as it was. */
        SILENT,
        /** An update or a claim that is not atomic: it was proved to be alone, or the device has no atomic for it. */
        PLAIN
    }

    /** Like {@link AccessKind#meeting}, with what only the watch knows. */
    Meeting meeting(Role other) {
        if ((isRead() || other.isRead()) && either(other, Detail.SILENT)) {
            return Meeting.HARMLESS;
        }
        return kind == other.kind && either(other, Detail.PLAIN) ? Meeting.RACE : kind.meeting(other.kind);
    }

    boolean isRead() {
        return kind.isRead();
    }

    private boolean either(Role other, Detail wanted) {
        return detail == wanted || other.detail == wanted;
    }
}
