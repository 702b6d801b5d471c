/** What all targets have in common. */
package dev.sugarcube.compiler.emit;
