/** Places in the user's Java, and the messages that point to them. */
package dev.sugarcube.compiler.ir.source;
