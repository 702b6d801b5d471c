package dev.sugarcube.config;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_32BE;
import static java.nio.charset.StandardCharsets.UTF_32LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sugarcube.SugarcubeException;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;

/** Reads text as editors save it. */
final class TextFile {
    /** Stands for bytes that could not be decoded. They do no harm in a comment, so the caller judges them. */
    static final char UNDECODABLE = '\uFFFD';

    private static final int MAX_BYTES = 1 << 20;

    private TextFile() {}

    /** Returns the text with every line ended by {@code \n} and no byte-order mark. */
    static String read(Path file) {
        byte[] bytes;
        try (var in = new FileInputStream(file.toFile())) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        } catch (IOException e) {
            throw new SugarcubeException(
                    "Cannot read the settings file " + e.getMessage() + ".\nFix: make it readable, or remove it.", e);
        }
        if (bytes.length > MAX_BYTES) {
            throw new SugarcubeException(
                    file + " is larger than 1 MiB, so it is no settings file.\nFix: use a TOML file of settings.");
        }
        return new String(bytes, charsetOf(bytes))
                .replace("\uFEFF", "")
                .replace("\r\n", "\n")
                .replace('\r', '\n');
    }

    /** Goes by the byte-order mark or else by the zeros around the first character, which in TOML is ASCII. */
    private static Charset charsetOf(byte[] bytes) {
        if (bytes.length >= 4 && bytes[0] == 0 && bytes[1] == 0) {
            return UTF_32BE;
        }
        if (bytes.length >= 4 && bytes[2] == 0 && bytes[3] == 0) {
            return UTF_32LE;
        }
        if (bytes.length >= 2 && (bytes[0] == 0 || bytes[0] == (byte) 0xFE)) {
            return UTF_16BE;
        }
        if (bytes.length >= 2 && (bytes[1] == 0 || bytes[0] == (byte) 0xFF)) {
            return UTF_16LE;
        }
        return UTF_8;
    }
}
