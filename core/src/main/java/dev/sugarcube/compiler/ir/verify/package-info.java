/** Checks that IR is well formed. */
package dev.sugarcube.compiler.ir.verify;
