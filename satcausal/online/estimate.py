"""The weighted mean and covariance of the rows so far (OCME), kept as a triangular factor."""

from dataclasses import dataclass

import numpy as np

from satcausal.core.gaussian import to_correlations
from satcausal.online import kernels


@dataclass
class Estimate:
    """Weights are in units of the newest, so that none can overflow; `size` is their sum, the effective sample size.

    The weighted sum of centred products is U' diag(`pivots`) U, where U has ones on its diagonal and `slopes` above.
    `squares` is its diagonal. A row then costs O(d²), and a singular matrix needs no special start.
    """

    mean: np.ndarray
    slopes: np.ndarray
    pivots: np.ndarray
    squares: np.ndarray
    size: float = 0.0

    @classmethod
    def empty(cls, variables: int) -> "Estimate":
        return cls(np.zeros(variables), np.zeros((variables, variables)), np.zeros(variables), np.zeros(variables))

    @property
    def moments(self) -> kernels.Moments:
        return self.mean, self.slopes, self.pivots, self.squares

    def copy(self) -> "Estimate":
        return Estimate(self.mean.copy(), self.slopes.copy(), self.pivots.copy(), self.squares.copy(), self.size)

    def covariance(self) -> np.ndarray:
        """With the sum of the weights as its divisor."""
        factor = np.sqrt(self.pivots)[:, None] * (self.slopes + np.eye(len(self.mean)))
        return factor.T @ factor / max(self.size, 1)

    def correlations(self) -> np.ndarray:
        """NaN for a constant variable."""
        correlations = to_correlations(self.covariance()).clip(-1, 1)
        np.fill_diagonal(correlations, np.where(self.constant(), np.nan, 1))
        return correlations

    def constant(self) -> np.ndarray:
        return self.squares == 0

    def determined(self) -> np.ndarray:
        """Which variables are linear functions of earlier ones, as far as there are rows enough to tell."""
        return (self.pivots < kernels.ROUNDING * self.squares) & (self.size > len(self.mean) + 1)
