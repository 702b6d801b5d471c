package dev.sugarcube.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.UserPrincipal;
import org.jspecify.annotations.Nullable;

/** Tells the user's own files from those that someone else may have written. */
public final class Ownership {
    private static final Path THIS_PROCESS = Path.of("/proc/self");

    private static volatile @Nullable UserPrincipal user;

    private Ownership() {}

    /** Why a file or folder is not the user's own, as in "belongs to nobody", or null if it is. */
    public static @Nullable String objectionTo(Path path) throws IOException {
        // Someone else's link could lead to any file of the user's.
        for (UserPrincipal owner :
                new UserPrincipal[] {Files.getOwner(path, LinkOption.NOFOLLOW_LINKS), Files.getOwner(path)}) {
            if (!owner.equals(user())) {
                return "belongs to ".concat(owner.getName());
            }
        }
        return path.getFileSystem().supportedFileAttributeViews().contains("posix")
                        && Files.getPosixFilePermissions(path).contains(PosixFilePermission.OTHERS_WRITE)
                ? "can be changed by every user"
                : null;
    }

    /** The owner of what this process creates. {@code user.name} will not do: a container's user often has none. */
    private static UserPrincipal user() throws IOException {
        UserPrincipal known = user;
        if (known == null) {
            known = Files.exists(THIS_PROCESS) ? Files.getOwner(THIS_PROCESS) : ownerOfNewFiles();
            user = known;
        }
        return known;
    }

    private static UserPrincipal ownerOfNewFiles() throws IOException {
        Path probe = Files.createTempFile("sugarcube", null);
        try {
            return Files.getOwner(probe);
        } finally {
            Files.delete(probe);
        }
    }
}
