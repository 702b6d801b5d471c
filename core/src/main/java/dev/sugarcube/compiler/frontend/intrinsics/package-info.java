/** The calls that are not inlined from their own bytecode. {@code Intrinsics} has the table of them. */
package dev.sugarcube.compiler.frontend.intrinsics;
