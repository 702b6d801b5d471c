/** Why some Java cannot be compiled, and what to write in its place. */
package dev.sugarcube.compiler.frontend.refusal;
