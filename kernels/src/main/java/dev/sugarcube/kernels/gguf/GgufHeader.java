package dev.sugarcube.kernels.gguf;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;

/** Finds the tensors of a file in GGUF's version 2 or 3. It trusts no count or length before it has met the bytes. */
public final class GgufHeader {
    /**
     * A tensor that lies inside the file.
     *
     * @param shape with the length of a row last
     * @param bytes zero if its type is not read
     */
    public record Entry(String name, GgmlType type, List<Long> shape, long offset, long bytes) {}

    private static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

    /** The letters GGUF. */
    private static final int MAGIC = 0x46554747;

    private static final String ALIGNMENT_KEY = "general.alignment";
    private static final int USUAL_ALIGNMENT = 32;
    private static final int MAX_NAME_BYTES = 65_535;
    private static final int MAX_RANK = 4;
    private static final int MAX_NESTING = 16;

    /** The size of each type of value, by its number. Zero stands for a string and for an array. */
    private static final int[] VALUE_BYTES = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};

    private static final int UINT32 = 4;
    private static final int STRING = 8;

    private final Path path;
    private final MemorySegment file;
    private long position;
    private int alignment = USUAL_ALIGNMENT;

    private GgufHeader(Path path, MemorySegment file) {
        this.path = path;
        this.file = file;
    }

    /** The tensors by name, in the header's order, with offsets from the file's start. The path is for messages. */
    public static SequencedMap<String, Entry> read(Path path, MemorySegment file) throws IOException {
        GgufHeader header = new GgufHeader(path, file);
        header.requireVersion();
        long tensors = header.count();
        for (long keys = header.count(); keys > 0; keys--) {
            header.keyAndValue();
        }
        SequencedMap<String, Entry> entries = new LinkedHashMap<>();
        for (long i = 0; i < tensors; i++) {
            Entry entry = header.entry();
            if (entries.put(entry.name(), entry) != null) {
                throw header.damaged("it has two tensors named " + entry.name());
            }
        }
        header.place(entries);
        return entries;
    }

    private void requireVersion() throws IOException {
        if (file.byteSize() < Integer.BYTES || nextInt() != MAGIC) {
            throw refusal(
                    "is not a GGUF file: it does not start with those letters",
                    "pass a model that llama.cpp has converted to GGUF");
        }
        int version = nextInt();
        if (version != 0 && (version & 0xFFFF) == 0) {
            throw refusal("is a big-endian GGUF file", "use a little-endian one, as llama.cpp writes on x86 and Arm");
        }
        if (version != 2 && version != 3) {
            throw refusal(
                    "has GGUF's version " + Integer.toUnsignedString(version) + ", but Sugarcube reads 2 and 3",
                    "convert the model again with llama.cpp");
        }
    }

    private void keyAndValue() throws IOException {
        String key = name();
        int type = nextInt();
        if (!key.equals(ALIGNMENT_KEY)) {
            skipValues(type, 1, 0);
            return;
        }
        alignment = type == UINT32 ? nextInt() : 0;
        if (alignment < 1 || Integer.bitCount(alignment) != 1) {
            throw damaged(ALIGNMENT_KEY + " is no power of two of 32 bits");
        }
    }

    private void skipValues(int type, long count, int nesting) throws IOException {
        if (type < 0 || type >= VALUE_BYTES.length) {
            throw damaged(
                    "a value before byte " + position + " has the unknown type " + Integer.toUnsignedString(type));
        }
        if (nesting > MAX_NESTING) {
            throw damaged("its arrays are nested more than " + MAX_NESTING + " deep");
        }
        take(count * VALUE_BYTES[type]);
        for (long i = 0; VALUE_BYTES[type] == 0 && i < count; i++) {
            if (type == STRING) {
                take(count());
            } else {
                skipValues(nextInt(), count(), nesting + 1);
            }
        }
    }

    private Entry entry() throws IOException {
        String name = name();
        int rank = nextInt();
        if (rank < 0 || rank > MAX_RANK) {
            throw damaged(
                    "tensor " + name + " has " + Integer.toUnsignedString(rank) + " axes, and the most is " + MAX_RANK);
        }
        List<Long> shape = new ArrayList<>();
        for (int axis = 0; axis < rank; axis++) {
            shape.addFirst(nextLong());
        }
        GgmlType type = GgmlType.of(nextInt());
        return new Entry(name, type, List.copyOf(shape), nextLong(), bytesOf(name, type, shape));
    }

    private long bytesOf(String name, GgmlType type, List<Long> shape) throws IOException {
        double elements = shape.stream().mapToDouble(size -> size).reduce(1, (a, b) -> a * b);
        if (shape.stream().anyMatch(size -> size < 0) || elements > 0x1p53) {
            throw damaged("tensor " + name + " has the shape " + shape);
        }
        if (!type.isRead()) {
            return 0;
        }
        long row = shape.isEmpty() ? 1 : shape.getLast();
        if (row % type.blockLength() != 0) {
            throw damaged("tensor " + name + " has rows of " + row + ", which cannot be made of " + type.name()
                    + " blocks of " + type.blockLength());
        }
        return (long) elements / type.blockLength() * type.blockBytes();
    }

    /** A file counts its offsets from the end of the header's padding. */
    private void place(SequencedMap<String, Entry> entries) throws IOException {
        long start = Math.ceilDiv(position, alignment) * alignment;
        long end = 0;
        Comparator<Entry> order = Comparator.comparingLong(Entry::offset).thenComparingLong(Entry::bytes);
        for (Entry entry : entries.values().stream().sorted(order).toList()) {
            String tensor = "tensor " + entry.name();
            if (entry.offset() < 0 || entry.offset() % alignment != 0) {
                throw damaged(tensor + " has the offset " + entry.offset() + ", but the alignment is " + alignment);
            }
            if (entry.offset() < end) {
                throw damaged(tensor + " overlaps another");
            }
            if (entry.offset() > file.byteSize() - start - entry.bytes()) {
                throw truncated("before the end of " + tensor);
            }
            end = entry.offset() + entry.bytes();
            entries.put(
                    entry.name(),
                    new Entry(entry.name(), entry.type(), entry.shape(), start + entry.offset(), entry.bytes()));
        }
    }

    private String name() throws IOException {
        long length = count();
        if (length == 0 || length > MAX_NAME_BYTES) {
            throw damaged("the name at byte " + position + " has " + length + " bytes");
        }
        return new String(file.asSlice(take(length), length).toArray(ValueLayout.JAVA_BYTE), StandardCharsets.UTF_8);
    }

    /** Of things that follow, and take at least a byte each. */
    private long count() throws IOException {
        long count = nextLong();
        if (Long.compareUnsigned(count, file.byteSize() - position) > 0) {
            throw truncated("but the count at byte " + (position - Long.BYTES) + " of its header is "
                    + Long.toUnsignedString(count));
        }
        return count;
    }

    private int nextInt() throws IOException {
        return file.get(INT, take(Integer.BYTES));
    }

    private long nextLong() throws IOException {
        return file.get(LONG, take(Long.BYTES));
    }

    /** Passes some bytes, and returns where they start. */
    private long take(long bytes) throws IOException {
        if (bytes > file.byteSize() - position) {
            throw truncated("within its header");
        }
        position += bytes;
        return position - bytes;
    }

    private IOException truncated(String where) {
        return refusal(
                "is truncated or damaged: it ends after " + file.byteSize() + " bytes, " + where,
                "download or convert it again");
    }

    private IOException damaged(String problem) {
        return refusal("is damaged: " + problem, "download or convert it again");
    }

    private IOException refusal(String problem, String fix) {
        return new IOException(path + " " + problem + ".\nFix: " + fix + ".");
    }
}
