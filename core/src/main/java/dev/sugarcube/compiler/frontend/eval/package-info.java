/** The abstract interpreter: instructions, calls, branches and loops become IR. */
package dev.sugarcube.compiler.frontend.eval;
