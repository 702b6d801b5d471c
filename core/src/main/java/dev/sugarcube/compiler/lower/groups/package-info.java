/** Passes that map items to a grid, and lower barriers, shared arrays and subgroup operations. */
package dev.sugarcube.compiler.lower.groups;
