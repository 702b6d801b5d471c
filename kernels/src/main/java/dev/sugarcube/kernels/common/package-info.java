/** What the families of ready kernels share: checks of arguments, temporary arrays, and ways for a group to load and combine values. */
@NullMarked
package dev.sugarcube.kernels.common;

import org.jspecify.annotations.NullMarked;
