/** The stack and the heap that a call needs if it is not to fail halfway. */
package dev.sugarcube.headroom;
