/** Builds and rewrites IR, with constant folding, simplification and value numbering on the way. */
package dev.sugarcube.compiler.ir.build;
