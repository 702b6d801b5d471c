/** The {@code debug} device's launches, which call the lambda itself so that breakpoints work. */
@NullMarked
package dev.sugarcube.runtime.debug;

import org.jspecify.annotations.NullMarked;
