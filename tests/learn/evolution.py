"""The paper's evolution in NumPy, as a reference and a rival; and ours, through its probe."""

import numpy as np

from support.programs import run

POPULATION, GENERATIONS, LIMIT, MUTATION = 1000, 100, 5, 0.05
VECTOR_SETS = ["plain", "avx2", "avx512"]


def draw_pairs(seed, pairs, inputs):
    """Shaped (pair, preferred or other, input), from a noisy linear rule."""
    random = np.random.default_rng(seed)
    values = random.random((pairs, 2, inputs))
    lead = (values[:, 0] - values[:, 1]) @ random.uniform(-LIMIT, LIMIT, inputs)
    swapped = lead + 2 * random.logistic(size=pairs) < 0
    values[swapped] = values[swapped, ::-1]
    return values


def exact_fitness(values, weights, linear=False):
    sums = values @ weights
    outputs = sums if linear else (1 + np.tanh(sums / 2)) / 2
    lead = outputs[:, 0] - outputs[:, 1]
    return np.mean(1 + np.tanh(np.where(lead > 0, 30, 5) * lead / 2)) / 2


def evolve_ours(folder, values, runs, vectors="plain", linear=False):
    """One row per run: CPU seconds, fitness, weights. No rows if the processor lacks the set."""
    path = folder / "pairs.f64"
    values.tofile(path)
    kind = "linear" if linear else "logistic"
    lines = run("tests/evolve_probe", path, values.shape[2], runs, vectors, kind).stdout
    return np.array([line.split() for line in lines.splitlines()], dtype=float)


def evolve_numpy(values, seed):
    """Float32, in place, with one matrix product a generation.

    The logistic is written with exp, since with AVX2 NumPy's tanh takes four times as long, and
    every constant factor is folded away. Selection is by tournament, as ours, which is quicker
    than a sort.
    """
    random = np.random.default_rng(seed)
    pairs, _, inputs = values.shape
    negated = -np.concatenate([values[:, 0], values[:, 1]]).astype(np.float32)
    weights = random.uniform(-LIMIT, LIMIT, (POPULATION, inputs)).astype(np.float32)
    outputs = np.empty((2 * pairs, POPULATION), np.float32)
    lead, spare = outputs[:pairs], outputs[pairs:]
    swap = np.empty((POPULATION // 2, inputs), np.float32)
    ones, fitness = np.ones(pairs, np.float32), np.empty(POPULATION, np.float32)
    one = np.float32(1)
    rivals = random.integers(0, POPULATION, (GENERATIONS, 2, POPULATION), np.uint16)
    bits = np.frombuffer(random.bytes(GENERATIONS * weights.size // 16), np.uint8)
    masks = np.unpackbits(bits).reshape(GENERATIONS, POPULATION // 2, inputs)
    mutations = round(MUTATION * weights.size)
    places = random.integers(0, weights.size, (GENERATIONS, mutations))
    noise = random.standard_normal((GENERATIONS, mutations), np.float32)

    for generation in range(GENERATIONS):
        np.matmul(negated, weights.T, out=outputs)
        np.exp(outputs, out=outputs)
        outputs += one
        np.divide(np.float32(-5), outputs, out=outputs)
        lead -= spare
        np.multiply(lead, np.float32(30 / 5), out=spare)
        np.minimum(lead, spare, out=lead)
        np.exp(lead, out=lead)
        lead += one
        np.divide(one, lead, out=lead)
        np.matmul(ones, lead, out=fitness)
        best = weights[fitness.argmax()].copy()
        drawn = rivals[generation]
        scores = fitness.take(drawn)
        weights = weights.take(np.where(scores[0] >= scores[1], drawn[0], drawn[1]), axis=0)
        mothers, fathers = weights[: POPULATION // 2], weights[POPULATION // 2 :]
        np.subtract(fathers, mothers, out=swap)
        swap *= masks[generation]
        mothers += swap
        fathers -= swap
        genes, mutated = weights.reshape(-1), places[generation]
        genes[mutated] = np.minimum(np.maximum(genes[mutated] + noise[generation], -LIMIT), LIMIT)
        weights[0] = best
    return best.astype(float)
