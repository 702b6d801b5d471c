/** Passes over control flow: dead code, checks and faults, leaving SSA, and structured exits. */
package dev.sugarcube.compiler.lower.control;
