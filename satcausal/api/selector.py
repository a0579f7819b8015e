"""A scikit-learn feature selector. Only this module needs scikit-learn."""

from typing import Any

import numpy as np

from satcausal.api.local import DEFAULT_BLANKET, blanket, neighbours
from satcausal.core.errors import InputError
from satcausal.core.options import Depth
from satcausal.learners.local.methods import NEIGHBOURS
from satcausal.tables.study import Study

try:
    from sklearn.base import BaseEstimator
    from sklearn.feature_selection import SelectorMixin
    from sklearn.utils.validation import check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("BlanketSelector needs scikit-learn 1.6 or later: pip install 'satcausal[sklearn]'") from error


class BlanketSelector(SelectorMixin, BaseEstimator):
    """Keep the features in the Markov blanket of y, or with "mmpc" or "hiton-pc" only its neighbours.

    Parameters
    ----------
    method, test, alpha, max_depth, time_limit
        As for `satcausal.blanket`.
    types
        As for `Study`. The features of an array are called x0, x1, ...
    target_type
        The type of y. Say "categorical" where whole numbers stand for more than two classes.
    keep_undecided
        Whether to keep the features that too few rows or `max_depth` kept from being ruled out.
    options
        The method's own, such as ``{"symmetry": False}``.

    Attributes
    ----------
    result_
        What `blanket` or `neighbours` returned.
    """

    def __init__(
        self,
        method: str = DEFAULT_BLANKET,
        *,
        test: str | type = "auto",
        alpha: float | None = None,
        max_depth: Depth = "auto",
        time_limit: float | None = None,
        types: Any = None,
        target_type: str | None = None,
        keep_undecided: bool = True,
        options: dict[str, Any] | None = None,
    ) -> None:
        self.method = method
        self.test = test
        self.alpha = alpha
        self.max_depth = max_depth
        self.time_limit = time_limit
        self.types = types
        self.target_type = target_type
        self.keep_undecided = keep_undecided
        self.options = options

    def fit(self, X: Any, y: Any) -> "BlanketSelector":
        values, outcome = validate_data(self, X, y, dtype=None, ensure_all_finite="allow-nan", ensure_min_samples=2)
        names = list(getattr(self, "feature_names_in_", [f"x{place}" for place in range(values.shape[1])]))
        target = "y"
        while target in names:
            target += "_"
        types = dict.fromkeys(names, self.types) if isinstance(self.types, str) else dict(self.types or {})
        types |= {target: self.target_type} if self.target_type else {}
        # pandas' own columns, since they know which categories are ordered.
        features = [column for _, column in X.items()] if hasattr(X, "iloc") else values.T
        columns = dict(zip(names, features, strict=True)) | {target: y if hasattr(y, "cat") else outcome}
        study = Study(columns, types=types or None)
        shared = {name: getattr(self, name) for name in ("test", "alpha", "max_depth", "time_limit")}
        find = neighbours if self.method in NEIGHBOURS else blanket
        self.result_ = find(study, target, self.method, **shared, **(self.options or {}))
        if not self.result_.complete:
            raise InputError("The time ran out before the features were chosen. Raise time_limit.")
        kept = [*self.result_.variables, *(self.result_.undecided if self.keep_undecided else ())]
        self.support_ = np.isin([" ".join(name.split()) for name in names], kept)  # the loader tidies spaces in names
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        return tags
