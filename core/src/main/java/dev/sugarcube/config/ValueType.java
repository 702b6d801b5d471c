package dev.sugarcube.config;

import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The values that a setting allows, and how to read one from text. */
abstract class ValueType<T> {
    /** Returns null if the text, which is stripped and not empty, is no such value. */
    abstract @Nullable T parse(String text, Source source);

    /** Completes "set it to ...". */
    abstract String allowed();

    static final ValueType<String> TEXT = new ValueType<>() {
        @Override
        String parse(String text, Source source) {
            return text;
        }

        @Override
        String allowed() {
            return "a name";
        }
    };

    static final ValueType<Boolean> BOOLEAN = new ValueType<>() {
        @Override
        @Nullable
        Boolean parse(String text, Source source) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "true", "yes", "on", "1" -> true;
                case "false", "no", "off", "0" -> false;
                default -> null;
            };
        }

        @Override
        String allowed() {
            return "true or false";
        }
    };

    static final ValueType<Path> PATH = new ValueType<>() {
        @Override
        @Nullable
        Path parse(String text, Source source) {
            boolean hasDrive =
                    Character.isLetter(text.charAt(0)) && (text.startsWith(":\\", 1) || text.startsWith(":/", 1));
            if (File.separatorChar == '/' && (hasDrive || text.startsWith("\\\\"))) {
                return null;
            }
            try {
                return source.resolve(UserFolders.expandHome(text));
            } catch (InvalidPathException e) {
                return null;
            }
        }

        @Override
        String allowed() {
            return "a path that is valid on " + System.getProperty("os.name");
        }
    };

    static final ValueType<Long> SIZE = new ValueType<>() {
        private static final Pattern NUMBER_AND_UNIT =
                Pattern.compile("(\\d{1,19}(?:\\.\\d{1,9})?) *(?:([kmgt])(b|ib)?|b)?", Pattern.CASE_INSENSITIVE);

        @Override
        @Nullable
        Long parse(String text, Source source) {
            Matcher parts = NUMBER_AND_UNIT.matcher(text);
            if (!parts.matches()) {
                return null;
            }
            int power = parts.group(2) == null
                    ? 0
                    : 1 + "kmgt".indexOf(parts.group(2).toLowerCase(Locale.ROOT));
            double base = "b".equalsIgnoreCase(parts.group(3)) ? 1000 : 1024;
            long bytes = Math.round(Double.parseDouble(parts.group(1)) * Math.pow(base, power));
            return bytes > 0 ? bytes : null;
        }

        @Override
        String allowed() {
            return "a size above zero, such as 4096, 512 MiB or 1.5 GB";
        }
    };

    static ValueType<Integer> range(int least, int most) {
        return new ValueType<>() {
            @Override
            @Nullable
            Integer parse(String text, Source source) {
                try {
                    int value = Integer.parseInt(text.endsWith(".0") ? text.substring(0, text.length() - 2) : text);
                    return value >= least && value <= most ? value : null;
                } catch (NumberFormatException e) {
                    return null;
                }
            }

            @Override
            String allowed() {
                return "a whole number from " + least + " to " + most;
            }
        };
    }

    static ValueType<Integer> powerOfTwo(int most) {
        return new ValueType<>() {
            @Override
            @Nullable
            Integer parse(String text, Source source) {
                Integer value = range(1, most).parse(text, source);
                return value != null && Integer.bitCount(value) == 1 ? value : null;
            }

            @Override
            String allowed() {
                return "a power of two from 1 to " + most;
            }
        };
    }

    static <E extends Enum<E>> ValueType<E> oneOf(E[] constants) {
        return new ValueType<>() {
            @Override
            @Nullable
            E parse(String text, Source source) {
                for (E constant : constants) {
                    if (Spelling.fold(constant.name()).equals(Spelling.fold(text))) {
                        return constant;
                    }
                }
                return null;
            }

            @Override
            String allowed() {
                List<String> names = Arrays.stream(constants).map(Spelling::of).toList();
                return String.join(", ", names.subList(0, names.size() - 1)) + " or " + names.getLast();
            }
        };
    }

    static <T> ValueType<Optional<T>> optional(ValueType<T> type) {
        return new ValueType<>() {
            @Override
            @SuppressWarnings("NullableOptional")
            @Nullable
            Optional<T> parse(String text, Source source) {
                T value = type.parse(text, source);
                return value == null ? null : Optional.of(value);
            }

            @Override
            String allowed() {
                return type.allowed();
            }
        };
    }
}
