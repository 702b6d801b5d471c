/** Takes a kernel from the front end's IR to a target's code: picks its variant, runs the passes and dumps the results. */
package dev.sugarcube.compiler;
