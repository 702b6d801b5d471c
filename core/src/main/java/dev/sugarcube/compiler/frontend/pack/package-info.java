/**
 * The host's side of captured data of any size: which tables and columns a kernel needs, and the code that fills them from
 * the user's objects and writes changes back.
 */
package dev.sugarcube.compiler.frontend.pack;
