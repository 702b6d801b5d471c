package dev.sugarcube.suite;

import static dev.sugarcube.testing.ObjectGraphs.assertSameEffect;

import dev.sugarcube.Device;
import dev.sugarcube.Kernel1D;
import dev.sugarcube.testing.Breadth;
import dev.sugarcube.testing.OnEveryDevice;
import dev.sugarcube.testing.SoftwareGpus;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Kernels over random graphs with cycles, nulls, mixed classes and shared parts must do to them what plain Java does. */
@SuppressWarnings({"NullAway", "ReferenceEquality", "ArrayRecordComponent"})
@SoftwareGpus({})
class RandomObjectGraphTest {
    sealed interface Term {
        int weight();
    }

    enum Mark implements Term {
        LOW,
        HIGH;

        @Override
        public int weight() {
            return this == LOW ? -1 : 7;
        }
    }

    record Leaf(short value, String label) implements Term {
        @Override
        public int weight() {
            return value + (label == null ? 0 : label.hashCode());
        }
    }

    record Sum(Term left, Term right) implements Term {
        @Override
        public int weight() {
            return left.weight() + 3 * right.weight();
        }
    }

    static class Node {
        int value;
        int visits;
        int[] counts;
        Node next;
        List<Node> neighbours = List.of();

        int score() {
            return value;
        }
    }

    static final class Heavy extends Node {
        long extra;

        @Override
        int score() {
            return (int) (extra >> 20);
        }
    }

    record World(Node[] nodes, Term[] terms, Object[] results, Node special) {}

    private static World world(long seed, int size) {
        Random random = new Random(seed);
        // Some worlds have no object twice, and others many.
        double sharing = random.nextInt(3) / 4.0;
        Node[] nodes = new Node[size];
        Term[] terms = new Term[size];
        for (int i = 0; i < size; i++) {
            nodes[i] = i > 0 && random.nextDouble() < sharing ? nodes[random.nextInt(i)] : node(random);
            terms[i] = i > 0 && random.nextDouble() < sharing ? terms[random.nextInt(i)] : term(random, 3);
        }
        for (Node node : nodes) {
            node.next =
                    random.nextInt(5) == 0 ? null : random.nextBoolean() ? node(random) : nodes[random.nextInt(size)];
            node.counts = random.nextDouble() < sharing ? nodes[random.nextInt(size)].counts : node.counts;
            List<Node> neighbours = random.ints(random.nextInt(4), 0, size)
                    .mapToObj(k -> nodes[k])
                    .toList();
            node.neighbours = random.nextBoolean() ? new ArrayList<>(neighbours) : neighbours;
        }
        return new World(nodes, terms, new Object[size], nodes[random.nextInt(size)]);
    }

    private static Node node(Random random) {
        Node node = random.nextBoolean() ? new Node() : new Heavy();
        node.value = random.nextInt();
        node.counts = random.nextInt(6) == 0 ? null : new int[random.nextBoolean() ? random.nextInt(3) : 40];
        if (node instanceof Heavy heavy) {
            heavy.extra = random.nextLong();
        }
        return node;
    }

    private static Term term(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 2 : 4)) {
            case 0 -> random.nextBoolean() ? Mark.LOW : Mark.HIGH;
            case 1 -> new Leaf((short) random.nextInt(), random.nextBoolean() ? null : "t" + random.nextInt(999));
            default -> new Sum(term(random, depth - 1), term(random, depth - 1));
        };
    }

    private static void check(Device device, Function<World, Kernel1D> kernel) {
        int[] sizes =
                Breadth.isFull(device) ? new Random(1).ints(40, 1, 2000).toArray() : new int[] {150, 1, 3, 70, 400, 9};
        Arrays.stream(sizes).forEach(size -> assertSameEffect(device, size, () -> world(size, size), kernel));
    }

    @OnEveryDevice
    void walks(Device device) {
        check(device, world -> i -> {
            int sum = 0;
            Node node = world.nodes[i];
            for (int step = 0; step < 9 && node != null && node != world.special; step++) {
                sum = 31 * sum + node.score();
                node = node.neighbours.size() > step % 3 ? node.neighbours.get(step % 3) : node.next;
            }
            world.results[i] = i % 2 == 0 ? sum : node;
        });
    }

    @OnEveryDevice
    void updates(Device device) {
        check(device, world -> i -> {
            Node node = world.nodes[i];
            node.visits += i + 1;
            if (node.next != null) {
                node.next.visits++;
            }
            if (node.counts != null && node.counts.length > 0) {
                node.counts[i % node.counts.length] += node.score();
            }
        });
    }

    @OnEveryDevice
    void replacements(Device device) {
        check(device, world -> i -> {
            Term term = world.terms[i];
            world.results[i] = term.weight();
            world.terms[i] = switch (term) {
                case Mark mark -> new Leaf((short) mark.weight(), "mark");
                case Leaf leaf when leaf.value < 0 -> new Sum(leaf, new Leaf((short) i, leaf.label));
                case Leaf _ -> Mark.LOW;
                case Sum sum -> i % 3 == 0 ? sum.left : new Sum(sum.right, sum);
            };
        });
    }
}
