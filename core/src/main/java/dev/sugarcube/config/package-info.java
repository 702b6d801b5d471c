/**
 * Settings and logs.
 *
 * <p>This code runs before the first kernel, so what runs without a file or an error avoids lambdas, regular
 * expressions and {@code +} on strings: the first use of each costs milliseconds.
 */
package dev.sugarcube.config;
