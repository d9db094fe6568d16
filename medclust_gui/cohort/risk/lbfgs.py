"""L-BFGS (Nocedal and Wright, 2006, algorithm 7.4) on many small problems at once.

Validation fits the same small model hundreds of times. One by one, nearly all of that time would go to overhead.
"""

from collections.abc import Callable

import numpy as np

from medclust_gui.jobs.progress import Progress

# Given the numbers of some problems: a function from their parameters (one row each) to losses and gradients.
Objective = Callable[[np.ndarray], Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]]

MEMORY = 10
GRADIENT_TOLERANCE = 1e-4
SUFFICIENT_DECREASE = 1e-4
MIN_STEP = 1e-3  # of a full one; what is left to gain then is lost in single precision


def minimise(objective: Objective, start: np.ndarray, max_iter: int, progress: Progress) -> np.ndarray:
    """The parameters of each problem. An iteration tries one step for each; one that fails is cut for the next."""
    found, point = start.copy(), start.copy()
    active = np.arange(len(start))
    evaluate = objective(active)
    loss, gradient = evaluate(point)
    step, scale = np.ones(len(start)), np.ones(len(start))
    history: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []
    for _ in range(max_iter):
        progress(0)
        running = (np.abs(gradient).max(axis=1) > GRADIENT_TOLERANCE) & (step > MIN_STEP)
        if not running.any():
            break
        if running.mean() < 0.7:
            found[active] = point
            history = [(moved[running], change[running], weight[running]) for moved, change, weight in history]
            active, point, loss, gradient = active[running], point[running], loss[running], gradient[running]
            step, scale, running = step[running], scale[running], running[running]
            evaluate = objective(active)
        move = _direction(gradient, scale, history) * step[:, None]
        new_loss, new_gradient = evaluate(point + move)
        better = running & (new_loss <= loss + SUFFICIENT_DECREASE * np.vecdot(gradient, move))
        change = new_gradient - gradient
        curvature = np.vecdot(move, change)
        convex = curvature > 1e-14
        if (learnt := better & convex).any():
            history = [*history[1 - MEMORY :], (move, change, learnt / np.where(learnt, curvature, 1))]
            scale = np.where(learnt, curvature / np.where(learnt, np.vecdot(change, change), 1), scale)
        point[better] += move[better]
        loss[better], gradient[better] = new_loss[better], new_gradient[better]
        # Where the loss curves downwards there is no curvature to learn, and a longer step is the way out.
        step = np.where(better, np.where(convex, 1, 2 * step), step / 4)
    found[active] = point
    return found


def _direction(
    gradient: np.ndarray, scale: np.ndarray, history: list[tuple[np.ndarray, np.ndarray, np.ndarray]]
) -> np.ndarray:
    direction, amounts = -gradient, []
    for moved, change, weight in reversed(history):
        amounts.append(weight * np.vecdot(moved, direction))
        direction -= amounts[-1][:, None] * change
    direction *= scale[:, None]
    for moved, change, weight in history:
        direction += (amounts.pop() - weight * np.vecdot(change, direction))[:, None] * moved
    return direction
