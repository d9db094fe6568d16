"""The multilayer perceptron, and logistic regression as the same network without a hidden layer.

Both minimise cross-entropy with an L2 penalty on the weights, as scikit-learn's do, for many folds at once.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from medclust_gui.cohort.prediction.scores import Prediction
from medclust_gui.cohort.risk.fold import Fold
from medclust_gui.cohort.risk.lbfgs import minimise
from medclust_gui.jobs.progress import Progress

MAX_ITERATIONS = 500
Layer = tuple[np.ndarray, np.ndarray]  # folds x outputs x inputs, and the biases as folds x outputs x 1


@dataclass(frozen=True)
class Network:
    hidden: tuple[int, ...]  # the logistic units of each hidden layer
    penalty: float

    def predict(self, folds: Sequence[Fold], seed: int, progress: Progress) -> list[Prediction]:
        inputs, counts = _stacked([each.train for each in folds]), _stacked([each.counts for each in folds])
        sizes = (inputs.shape[1], *self.hidden, 1 if counts.shape[1] == 2 else counts.shape[1])
        start = np.tile(self._start(sizes, seed), (len(folds), 1))
        found = minimise(lambda some: self._loss(sizes, inputs[some], counts[some]), start, MAX_ITERATIONS, progress)
        logits = forward(_layers(found, sizes), _stacked([each.test for each in folds]))[-1].astype(float)
        shares = np.exp(_log_shares(logits))
        return [Prediction.of_likeliest(own.T[each.test_rows]) for own, each in zip(shares, folds, strict=True)]

    def _start(self, sizes: tuple[int, ...], seed: int) -> np.ndarray:
        """Glorot's range for logistic units. Logistic regression has one minimum, and starts from nothing."""
        if not self.hidden:
            return np.zeros((sizes[0] + 1) * sizes[1])
        rng = np.random.default_rng(seed)
        parts = [rng.uniform(-1, 1, (n + 1) * m) * np.sqrt(2 / (n + m)) for n, m in pairwise(sizes)]
        return np.concatenate(parts)

    def _loss(
        self, sizes: tuple[int, ...], inputs: np.ndarray, counts: np.ndarray
    ) -> Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]:
        rows_per_item = counts.sum(axis=1, keepdims=True)
        n_rows = rows_per_item.sum(axis=(1, 2), dtype=float)
        penalties = np.concatenate([np.repeat([self.penalty, 0], [n * m, m]) for n, m in pairwise(sizes)])
        outputs = slice(-sizes[-1], None)

        def evaluate(parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            layers = _layers(parameters, sizes)
            *signals, logits = forward(layers, inputs)
            log_shares = _log_shares(logits)
            error = np.exp(log_shares[:, outputs]) * rows_per_item - counts[:, outputs]
            parts: list[np.ndarray] = []
            for (weights, _), signal in zip(reversed(layers), reversed(signals), strict=True):
                parts[:0] = [(error @ signal.mT).reshape(len(error), -1), error.sum(axis=2)]
                if signal is not inputs:
                    error = weights.mT * error if error.shape[1] == 1 else weights.mT @ error
                    error *= signal
                    error *= np.subtract(1, signal, out=signal)
            pull = penalties * parameters
            loss = np.vecdot(pull, parameters) / 2 - (log_shares * counts).sum(axis=(1, 2), dtype=float)
            return loss / n_rows, (np.hstack(parts) + pull) / n_rows[:, None]

        return evaluate


MLP = Network(hidden=(8,), penalty=0.1)
LOGISTIC = Network(hidden=(), penalty=1.0)


def forward(layers: Sequence[Layer], inputs: np.ndarray) -> list[np.ndarray]:
    """The inputs, each hidden layer's signals, and the output's logits, all as folds x units x items."""
    signals = [inputs]
    for weights, biases in layers:
        signal = weights * signals[-1] if weights.shape[2] == 1 else weights @ signals[-1]
        signal += biases
        if len(signals) < len(layers):
            signal *= 0.5  # the logistic function by way of tanh, which cannot overflow
            np.tanh(signal, out=signal)
            signal += 1
            signal *= 0.5
        signals.append(signal)
    return signals


def _log_shares(logits: np.ndarray) -> np.ndarray:
    """Per class. A single logit is that of the second class against the first."""
    if logits.shape[1] == 1:
        logits = np.concatenate([np.zeros_like(logits), logits], axis=1)
    logits = logits - logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    return logits


def _layers(parameters: np.ndarray, sizes: tuple[int, ...]) -> list[Layer]:
    rest, layers = parameters.astype(np.float32), []
    for n, m in pairwise(sizes):
        layers.append((rest[:, : n * m].reshape(-1, m, n), rest[:, n * m : (n + 1) * m, None]))
        rest = rest[:, (n + 1) * m :]
    return layers


def _stacked(tables: list[np.ndarray]) -> np.ndarray:
    """Folds x columns x items, padded with zeros. A padded item has no counts, and so no say."""
    n_items, n_columns = np.max([table.shape for table in tables], axis=0)
    stack = np.zeros((len(tables), n_columns, n_items), np.float32)
    for layer, table in zip(stack, tables, strict=True):
        layer[: table.shape[1], : len(table)] = table.T
    return stack
