"""numba's decorators, with types.

numba renews a cached kernel only when the kernel's own file changes: after editing a part in another file, delete this
package's `__pycache__`.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, and keep the result on disk for other processes."""
    try:
        return cast("F", njit(cache=True, nogil=True)(function))
    except RuntimeError:
        # No folder is writable, as in a read-only container.
        return cast("F", njit(nogil=True)(function))


def kernel_part(function: F) -> F:
    """Let kernels call a function. It gets no entry point for Python, which makes compiling quicker."""
    return cast("F", register_jitable(function))
