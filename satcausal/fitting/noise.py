"""What noise that is not Gaussian says about directions (LiNGAM; Shimizu et al., JMLR 7, 2006).

An effect's regression on its cause leaves noise that is independent of the cause. Unless both are Gaussian, the
regression the other way does not. Under a hidden common cause, or a curve, neither does. Matrices of values have a
standardised column for each variable, and `arrows` have the effect first.
"""

from typing import Literal

import numpy as np
from scipy import special

from satcausal.core.run import Run

Verdict = Literal["forward", "open", "neither"]
ODD_WEIGHT, EVEN_WEIGHT, NORMAL_LOG_COSH = 7.4129, 79.047, 0.37457
"""Of Hyvärinen's approximation of negentropy (NIPS 1997)."""
HOLDS, FAILS = 1e-3, 1e-5
"""Independence holds at a p-value above the first, and fails below the second."""
LEAD = 12.0
"""The wrong direction's chi-square must be this many times the right one's, and its mean under independence. A hidden
cause raises both, mostly within a factor of five, and with less of a lead it could pass unseen in the smaller."""
FREEDOM = 8


def _shapes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An even and an odd function. Both grow slowly, so that a few wild rows decide nothing."""
    size = np.abs(values)
    return size + np.log1p(np.exp(-2 * size)) - np.log(2), values * np.exp(-values * values / 2)


def _unit(values: np.ndarray) -> np.ndarray:
    return values / (values.std(axis=0) + 1e-12)


def negentropy(values: np.ndarray) -> np.ndarray:
    """For each column, the log likelihood a row gains when it is not taken to be Gaussian."""
    even, odd = (shape.mean(axis=0) for shape in _shapes(_unit(values)))
    return EVEN_WEIGHT * (even - NORMAL_LOG_COSH) ** 2 + ODD_WEIGHT * odd**2


def residuals(values: np.ndarray, of: int | list[int], given: np.ndarray) -> np.ndarray:
    causes = values[:, given]
    return values[:, of] - causes @ np.linalg.lstsq(causes.T @ causes, causes.T @ values[:, of], rcond=None)[0]


def direct_order(values: np.ndarray, run: Run) -> np.ndarray:
    """DirectLiNGAM (Shimizu et al. 2011), with Hyvärinen and Smith's (2013) likelihood ratios: the variable that
    looks least like an effect of any other comes next, and is regressed out of the rest."""
    left, order = list(range(values.shape[1])), []
    while len(left) > 1 and not run.expired:
        values = _unit(values)
        slopes = values.T @ values / len(values)
        gain = np.array([negentropy(values - values[:, [a]] * slopes[a]) for a in range(len(left))])
        gain += negentropy(values)[:, None]
        first = int((np.minimum(gain - gain.T, 0) ** 2).sum(axis=1).argmin())
        order.append(left.pop(first))
        values = np.delete(values - values[:, [first]] * slopes[first], first, axis=1)
    return np.array(order + left)


def log_likelihood(values: np.ndarray, arrows: np.ndarray) -> float:
    """Of one row, up to a constant."""
    noise = np.column_stack([residuals(values, effect, causes) for effect, causes in enumerate(arrows)])
    return float((negentropy(noise) - np.log(noise.std(axis=0) + 1e-12)).sum())


def turned(values: np.ndarray, arrows: np.ndarray, fixed: np.ndarray, run: Run) -> np.ndarray:
    """The equivalent DAG whose noise is least Gaussian, as far as reversing one arrow at a time finds it.

    An arrow can be reversed if its ends have the same other causes, and it is not `fixed`.
    """
    arrows, changed = arrows.copy(), True
    while changed and not run.expired:
        changed = False
        for b, a in np.argwhere(arrows & ~fixed).tolist():
            if arrows[b, a] and np.flatnonzero(arrows[a] != arrows[b]).tolist() == [a]:
                pair = _unit(residuals(values, [a, b], arrows[a]))
                gain = negentropy(pair) + negentropy(pair[:, ::-1] - pair * pair.prod(axis=1).mean())
                if gain[1] > gain[0] + 1e-9:
                    arrows[a, b], arrows[b, a], changed = True, False, True
    return arrows


def verdict(values: np.ndarray, arrows: np.ndarray, a: int, b: int, rows: float) -> Verdict:
    """On a -> b, given b's other causes. `rows` is what the values are worth."""
    return judged(*rows * both_ways(values, a, b, arrows[b] & (np.arange(len(arrows)) != a)))


def both_ways(values: np.ndarray, a: int, b: int, given: np.ndarray) -> np.ndarray:
    """The chi-squares for each row against a -> b, and against b -> a.

    Each is of the dependence between the cause and the noise, from the correlations of their shapes.
    """
    rows = len(values)
    causes = np.ascontiguousarray(residuals(values, [a, b], given).T)
    causes /= np.sqrt(np.vecdot(causes, causes) / rows)[:, None] + 1e-12
    noise = causes[::-1] - causes * (causes[0] @ causes[1] / rows)
    noise /= np.sqrt(np.vecdot(noise, noise) / rows)[:, None] + 1e-12
    features = np.empty((2, 2, 3, rows))  # direction, cause or noise, straight or shape
    features[:, 0, 0], features[:, 1, 0] = causes, noise
    features[:, :, 1], features[:, :, 2] = _shapes(features[:, :, 0])
    features -= features.sum(axis=-1, keepdims=True) / rows
    own, shared = features @ features.mT / rows, features[:, 0] @ features[:, 1].mT / rows
    whitening = np.linalg.inv(np.linalg.cholesky(own + 1e-9 * np.eye(3)))
    shared = whitening[:, 0] @ shared
    bent, straight = shared[:, 1:] @ whitening[:, 1].mT, shared[:, 0, 1:]
    # The fitted slope's error moves each shape of the noise along the cause, which adds to its variance.
    squares, moved = noise * noise, np.stack([np.eye(3)[1:]] * 2)
    moved[:, 0, 0] = -np.tanh(noise).sum(axis=1) / rows
    moved[:, 1, 0] = np.vecdot(squares - 1, np.exp(-squares / 2)) / rows
    spread = moved @ own[:, 1] @ moved.mT + 1e-9 * np.eye(2)
    return (bent**2).sum(axis=(1, 2)) + np.vecdot(straight, np.linalg.solve(spread, straight[..., None])[..., 0])


def judged(forward: float, backward: float, tables: int = 1) -> Verdict:
    """From chi-squares that were summed over some tables."""
    holds, fails = special.chdtri(FREEDOM * tables, [HOLDS, FAILS])
    chance = FREEDOM * (tables - 1)
    if forward < holds and backward - chance > LEAD * max(forward - chance, FREEDOM * np.sqrt(tables)):
        return "forward"
    return "neither" if forward > fails else "open"
