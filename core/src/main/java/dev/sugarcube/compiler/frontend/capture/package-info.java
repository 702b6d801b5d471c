/** What a kernel takes from the host, and the plan that reads and guards it at each launch. */
package dev.sugarcube.compiler.frontend.capture;
