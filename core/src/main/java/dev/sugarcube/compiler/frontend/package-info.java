/** Partial evaluation of a kernel object's bytecode into IR, and the plan that reads its captures at each launch. */
package dev.sugarcube.compiler.frontend;
