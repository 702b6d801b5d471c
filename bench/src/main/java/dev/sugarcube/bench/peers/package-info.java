/** The programs that Sugarcube is compared with, and the way of timing that both sides follow. */
@NullMarked
package dev.sugarcube.bench.peers;

import org.jspecify.annotations.NullMarked;
