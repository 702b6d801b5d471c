/** The one intermediate representation: typed SSA in structured regions, with its builder, verifier and printer. */
package dev.sugarcube.compiler.ir;
