package dev.sugarcube.suite;

import static dev.sugarcube.testing.ObjectGraphs.assertSameEffect;

import dev.sugarcube.Device;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Maps, sets, trees and graphs that a kernel looks things up in. */
@SuppressWarnings({"NullAway", "EnumOrdinal", "ReferenceEquality"})
@SoftwareGpus({})
class CapturedLookupTest {
    private static final int N = 300;

    private static <K, M extends Map<K, Integer>> M fill(M map, int size, IntFunction<K> key) {
        IntStream.range(0, size).forEach(i -> map.put(key.apply(2 * i), i * i));
        return map;
    }

    @OnEveryDevice
    void mapsWithBoxedKeys(Device device) {
        Map<Integer, Integer> large = fill(new HashMap<>(), N, i -> i);
        for (Map<Integer, Integer> map : List.of(
                fill(new HashMap<>(), 3, i -> i),
                large,
                new HashMap<Integer, Integer>(),
                new LinkedHashMap<>(large),
                new TreeMap<>(large),
                Map.copyOf(large),
                Map.of(1, 2))) {
            assertSameEffect(device, N, () -> new int[N], out -> i -> out[i] = map.getOrDefault(i, -1));
        }
    }

    @OnEveryDevice
    void collidingKeys(Device device) {
        Map<Long, Integer> map = fill(new HashMap<>(), N, i -> (long) i << 32 | i);

        assertSameEffect(device, N, () -> new int[N], out -> i -> out[i] = map.getOrDefault((long) i << 32 | i, -1));
    }

    @OnEveryDevice
    void stringKeys(Device device) {
        String[] words = IntStream.range(0, N)
                .mapToObj(i -> (i % 5 == 0 ? "\u20ac" : "w") + i)
                .toArray(String[]::new);
        Map<String, Integer> hashed = fill(new HashMap<>(), N / 2, i -> new String(words[i]));
        Set<String> sorted = new TreeSet<>(hashed.keySet());

        assertSameEffect(device, N, () -> new int[N], out -> i -> {
            Integer found = hashed.get(words[i]);
            out[i] = (found == null ? words[i].length() : found) + (sorted.contains(words[i]) ? hashed.get("w2") : 0);
        });
    }

    enum Color {
        RED,
        GREEN,
        BLUE
    }

    record Cell(int x, Color color) {}

    @OnEveryDevice
    void recordAndEnumKeys(Device device) {
        Map<Cell, Integer> cells = fill(new HashMap<>(), N, i -> new Cell(i, Color.values()[i % 3]));
        Map<Color, Integer> hashed = new HashMap<>(Map.of(Color.RED, 5, Color.BLUE, 7));
        Map<Color, Integer> ordered = new EnumMap<>(hashed);
        Set<Cell> set = new HashSet<>(cells.keySet());

        assertSameEffect(device, N, () -> new int[N], out -> i -> {
            Color color = Color.values()[i / 2 % 3];
            Cell cell = new Cell(i, color);
            out[i] = cells.getOrDefault(cell, -1)
                    + (set.contains(cell) ? 100 : 0)
                    + hashed.getOrDefault(color, 1) * ordered.getOrDefault(color, 2);
        });
    }

    @OnEveryDevice
    void keysThatHaveOnlyTheirIdentity(Device device) {
        Object[] keys = IntStream.range(0, N).mapToObj(_ -> new Ring()).toArray();
        Map<Object, Integer> hashed = fill(new HashMap<>(), N / 2, i -> keys[i]);

        assertSameEffect(device, N, () -> new int[N], out -> i -> out[i] = hashed.getOrDefault(keys[i], -1));
    }

    @OnEveryDevice
    void mapsAreWalkedAndSearched(Device device) {
        TreeMap<Integer, Integer> sorted = fill(new TreeMap<>(), 100, i -> 3 * i);
        Map<Integer, Integer> hashed = Collections.unmodifiableMap(new HashMap<>(sorted));

        assertSameEffect(device, 50, () -> new int[50], out -> i -> {
            for (Map.Entry<Integer, Integer> entry : hashed.entrySet()) {
                out[i] += entry.getKey() < i ? entry.getValue() : 0;
            }
            out[i] += sorted.floorKey(i) + sorted.ceilingEntry(i).getValue();
        });
    }

    @OnEveryDevice
    void bitSets(Device device) {
        BitSet[] sets = new BitSet[N];
        for (int i = 0; i < N; i++) {
            sets[i] = new BitSet();
            IntStream.range(0, i).map(k -> k * k % 500).forEach(sets[i]::set);
        }
        BitSet last = sets[N - 1];

        assertSameEffect(
                device,
                N,
                () -> new int[N],
                out -> i -> out[i] = sets[i].cardinality() + 1000 * sets[i].nextSetBit(i) + (last.get(i) ? 7 : 0));
    }

    record Tree(int key, Tree left, Tree right) {
        static Tree of(int from, int to) {
            int middle = (from + to) / 2;
            return from == to ? null : new Tree(2 * middle, of(from, middle), of(middle + 1, to));
        }

        static int depthOf(Tree tree, int key) {
            return tree == null ? 0 : 1 + depthOf(key < tree.key ? tree.left : tree.right, key);
        }

        int sumBelow(int limit) {
            return (left == null ? 0 : left.sumBelow(limit))
                    + (key >= limit ? 0 : key + (right == null ? 0 : right.sumBelow(limit)));
        }
    }

    @OnEveryDevice
    void treesAreSearchedByLoopsRecursionAndStacks(Device device) {
        Tree root = Tree.of(0, 5000);

        assertSameEffect(device, N, () -> new int[N], out -> i -> {
            for (Tree node = root; node != null && node.key != i; node = i < node.key ? node.left : node.right) {
                out[i]++;
            }
        });
        assertSameEffect(device, N, () -> new int[N], out -> i -> out[i] = root.sumBelow(i));
        assertSameEffect(device, N, () -> new int[N], out -> i -> out[i] = Tree.depthOf(root, i));
        assertSameEffect(device, N, () -> new int[N], out -> i -> {
            ArrayDeque<Tree> open = new ArrayDeque<>();
            open.push(root);
            while (!open.isEmpty()) {
                Tree node = open.pop();
                out[i] += node.key;
                if (node.left != null) {
                    open.push(node.left);
                }
                if (node.key < i && node.right != null) {
                    open.push(node.right);
                }
            }
        });
    }

    static final class Ring {
        int value;
        Ring next = this;
    }

    @OnEveryDevice
    void aLongCycleIsFollowedBackToItsStart(Device device) {
        Ring head = new Ring();
        for (int k = 1; k < 20_000; k++) {
            Ring added = new Ring();
            added.value = k;
            added.next = head.next;
            head.next = added;
        }

        assertSameEffect(device, 4, () -> new int[4], out -> i -> {
            int sum = 0;
            for (Ring node = head.next; node != head; node = node.next) {
                sum += node.value >> i;
            }
            out[i] = sum;
        });
    }
}
