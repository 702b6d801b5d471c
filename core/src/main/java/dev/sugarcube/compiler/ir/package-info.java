/** The intermediate representation: typed SSA in structured regions. */
package dev.sugarcube.compiler.ir;
