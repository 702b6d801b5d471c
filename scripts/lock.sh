# Mutual exclusion between runs of ./sugarcube. macOS has no flock, so a lock is a link to its owner's process id.

# with_lock LOCK COMMAND...: runs the command in a subshell while it holds the lock.
with_lock() (
    local lock=$1 self owner waited=0
    shift
    # The subshell is the owner, because it outlives a killed script and goes on with the work.
    self=$(exec sh -c 'echo $PPID')
    mkdir -p "$(dirname "$lock")" && [ -w "$(dirname "$lock")" ] ||
        die "cannot write in $(dirname "$lock"). Use a copy of Sugarcube that you own."
    until ln -s "$self" "$lock" 2>/dev/null; do
        owner=$(readlink "$lock") || owner=
        if [ -n "$owner" ] && { [ "$owner" = "$self" ] || ! kill -0 "$owner" 2>/dev/null; }; then
            break_lock "$lock" "$owner"
        elif [ $((waited += 1)) -eq 10 ]; then
            say "waiting for process $owner. If that is not another ./sugarcube, delete $lock"
        fi
        sleep 0.2
    done
    HELD_LOCK=$lock
    trap 'rm -f "$HELD_LOCK"' EXIT
    "$@"
)

# Waiters take turns and look again, or a slow one could remove the lock that a quick one has just taken.
break_lock() {
    local lock=$1 dead_owner=$2
    mkdir "$lock.$dead_owner" 2>/dev/null || return 0
    if [ "$(readlink "$lock")" = "$dead_owner" ]; then
        rm -f "$lock"
    fi
    rmdir "$lock.$dead_owner"
}
