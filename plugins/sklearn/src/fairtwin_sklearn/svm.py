"""A linear support vector machine that picks its solver by the size of the problem."""

from typing import Any, Self

import numpy as np
from scipy import linalg, sparse
from sklearn.svm import LinearSVC
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.validation import validate_data

from fairtwin import Floats, Matrix
from fairtwin_sklearn.sparsity import thinned

NEWTON_COEFFICIENTS = 1000


class QuickLinearSVC(LinearSVC):  # type: ignore[misc]
    """For two classes and few columns, Newton's method reaches liblinear's optimum in a few passes over the rows."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) != 2 or X.shape[1] > NEWTON_COEFFICIENTS:
            super().fit(X, y, sample_weight)
            return self
        X = thinned(validate_data(self, X, accept_sparse="csr", dtype=np.float64))
        # As in liblinear, the intercept is the coefficient of a column of ones, and is penalised like the rest.
        ones = np.ones((len(labels), 1))
        rows = sparse.hstack([X, sparse.csr_matrix(ones)], format="csr") if sparse.issparse(X) else np.hstack([X, ones])
        costs = 2 * self.C * (ones[:, 0] if sample_weight is None else np.asarray(sample_weight, np.float64))
        solution, self.n_iter_ = _minimise(rows, 2.0 * labels - 1, costs, self.max_iter)
        self.classes_, self.coef_, self.intercept_ = classes, solution[None, :-1], solution[-1:]
        return self


def _minimise(rows: Matrix, signs: Floats, costs: Floats, most: int) -> tuple[Floats, int]:
    """The w with the least |w|² + Σ cost × max(0, 1 - sign × row·w)², and the number of steps that it took.

    With the rows inside the margin fixed, that is a ridge regression; each step moves toward its solution.
    """

    def loss(w: Floats) -> float:
        return float(w @ w + costs @ np.maximum(1 - signs * (rows @ w), 0) ** 2)

    w, steps = np.zeros(rows.shape[1]), 0
    gram = np.eye(len(w))
    inside = np.zeros(len(signs))
    while steps < most:
        steps += 1
        change = (signs * (rows @ w) < 1) - inside
        inside += change
        moved = np.flatnonzero(change)  # few, after the first steps
        gram += safe_sparse_dot(rows[moved].T, sparse.diags((change * costs)[moved]) @ rows[moved], dense_output=True)
        step, before = linalg.lu_solve(linalg.lu_factor(gram), rows.T @ (inside * costs * signs)) - w, loss(w)
        while (after := loss(w + step)) > before:
            step /= 2
        w += step
        if before - after <= 1e-10 * before:
            break
    return w, steps
