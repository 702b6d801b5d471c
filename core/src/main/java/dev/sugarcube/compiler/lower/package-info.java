/** What a pass is, and the passes that several targets share. The subpackages hold the rewrites. */
package dev.sugarcube.compiler.lower;
