package dev.sugarcube.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Adds columns to a dataset that kernels compute from its other columns, on each executor's GPU.
 *
 * {@snippet :
 * Dataset<Row> result = DeviceColumns.from(points, "x", "y")
 *         .add("distance", DataTypes.FloatType)
 *         .compute(batch -> {
 *             FloatArray x = batch.floats("x"), y = batch.floats("y"), distance = batch.floats("distance");
 *             batch.device().forEach(batch.rows(), i -> distance.set(i, FloatMath.hypot(x.get(i), y.get(i))));
 *         });
 * }
 *
 * <p>A column holds bytes, shorts, ints, longs, floats or doubles, or arrays of one of those. A row with a null in a
 * column that is read, or in one of its arrays, reaches no kernel and gets nulls in the added columns.
 *
 * <p>Instances are immutable. A wrong column name or type throws {@link IllegalArgumentException} before any job runs.
 */
public final class DeviceColumns {
    private static final int DEFAULT_BATCH_SIZE = 1 << 15;

    private final Dataset<Row> dataset;
    private final List<BatchColumn> read;
    private final List<BatchColumn> added;
    private final int batchSize;

    private DeviceColumns(Dataset<Row> dataset, List<BatchColumn> read, List<BatchColumn> added, int batchSize) {
        this.dataset = dataset;
        this.read = read;
        this.added = added;
        this.batchSize = batchSize;
    }

    /**
     * Starts with the columns that the kernels read, by their exact names.
     *
     * @throws UnsupportedOperationException if the dataset is one of Spark Connect
     */
    public static DeviceColumns from(Dataset<?> dataset, String... columns) {
        // By name, since a client of Spark Connect lacks the class.
        if (!dataset.getClass().getName().equals("org.apache.spark.sql.classic.Dataset")) {
            throw new UnsupportedOperationException("DeviceColumns works on Spark's internal rows, which a "
                    + dataset.getClass().getName() + " does not have.\nFix: run the application with spark-submit"
                    + " and a master, not through Spark Connect.");
        }
        Dataset<Row> rows = dataset.toDF();
        List<BatchColumn> read = Arrays.stream(columns)
                .distinct()
                .map(name -> find(rows.schema(), name))
                .toList();
        return new DeviceColumns(rows, read, List.of(), DEFAULT_BATCH_SIZE);
    }

    private static BatchColumn find(StructType schema, String name) {
        StructField[] fields = schema.fields();
        int[] matches = IntStream.range(0, fields.length)
                .filter(i -> name.equals(fields[i].name()))
                .toArray();
        if (matches.length != 1) {
            throw new IllegalArgumentException("The dataset has " + matches.length + " columns named \"" + name
                    + "\".\nFix: give a name that is exactly one of " + List.of(schema.fieldNames()) + ".");
        }
        int field = matches[0];
        DataType type = fields[field].dataType();
        return type instanceof ArrayType array
                ? new BatchColumn(name, field, Element.of(array.elementType(), name), new Shape.Like(field))
                : new BatchColumn(name, field, Element.of(type, name), new Shape.Scalar());
    }

    /** Adds a column of numbers, such as {@code DataTypes.FloatType}. */
    public DeviceColumns add(String column, DataType type) {
        if (type instanceof ArrayType) {
            throw new IllegalArgumentException(
                    "The arrays of \"" + column + "\" need a length.\nFix: add the column with addArray.");
        }
        return add(column, type, new Shape.Scalar());
    }

    /** Adds a column of arrays that all have one length. */
    public DeviceColumns addArray(String column, DataType elementType, int length) {
        if (length < 0) {
            throw new IllegalArgumentException("The length of \"" + column + "\" cannot be negative: " + length);
        }
        return add(column, elementType, new Shape.Fixed(length));
    }

    /**
     * Adds a column of arrays, each as long as the same row's array in another column.
     *
     * @param asLongAs the name of that column, which must be one of those that are read
     */
    public DeviceColumns addArray(String column, DataType elementType, String asLongAs) {
        BatchColumn model = read.stream()
                .filter(other -> other.isArray() && asLongAs.equals(other.name()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("\"" + asLongAs + "\" is not a column of arrays that"
                        + " is read.\nFix: name one that was given to DeviceColumns.from."));
        return add(column, elementType, model.shape());
    }

    private DeviceColumns add(String name, DataType type, Shape shape) {
        Objects.requireNonNull(name);
        StructType schema = schema();
        // Spark's own look-ups ignore case.
        if (Stream.of(schema.fieldNames()).anyMatch(name::equalsIgnoreCase)) {
            throw new IllegalArgumentException("There is a column \"" + name
                    + "\" already.\nFix: choose another name, and drop or rename columns afterwards.");
        }
        List<BatchColumn> all = new ArrayList<>(added);
        all.add(new BatchColumn(name, schema.length(), Element.of(type, name), shape));
        return new DeviceColumns(dataset, read, List.copyOf(all), batchSize);
    }

    /**
     * Sets the most rows that a task holds at once, from 1 to 2^24; by default 32,768. A batch ends sooner once the arrays
     * that are read and added have 64 times that many elements, or once its rows, with all their columns, take that many
     * KiB (at least 32 MiB and at most 4 GiB).
     */
    public DeviceColumns batchSize(int rows) {
        if (rows < 1 || rows > Batches.MAX_SIZE) {
            throw new IllegalArgumentException("A batch size is from 1 to " + Batches.MAX_SIZE + ", not " + rows);
        }
        return new DeviceColumns(dataset, read, added, rows);
    }

    /**
     * The dataset's rows, unchanged and in their order, with the added columns last. Like any transformation it runs
     * only when an action needs it, and perhaps more than once. What the function or a kernel throws fails the task, and
     * is the cause of the action's exception.
     *
     * @throws IllegalStateException if no column was added
     */
    public Dataset<Row> compute(BatchFunction function) {
        Objects.requireNonNull(function);
        if (added.isEmpty()) {
            throw new IllegalStateException("There is no column to compute.\nFix: call add or addArray first.");
        }
        JdkCheck.ofDriver();
        var choice = new DeviceChoice(dataset.sparkSession().conf().get(DeviceChoice.SETTING, ""));
        var work = new Work(read, added, function, choice);
        int size = batchSize;
        StructType schema = schema();
        return InternalRows.mapPartitions(dataset, schema, rows -> {
            JdkCheck.ofExecutor();
            return new Batches(rows, schema, work, size);
        });
    }

    private StructType schema() {
        StructType schema = dataset.schema();
        for (BatchColumn column : added) {
            schema = schema.add(column.name(), column.type());
        }
        return schema;
    }
}
