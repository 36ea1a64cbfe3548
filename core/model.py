"""What the three models share: trials, array types and parameter checks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# One number, or one per trial. Any, because numpy's stubs can't follow such a union through sums.
Values: TypeAlias = Any

BLOCK = 8192  # elements whose temporaries stay in the processor's cache


class InputError(ValueError):
    """A user's mistake. The message is one line that names the cause and the remedy."""


@dataclass(frozen=True)
class Trials:
    """Responses and their times in seconds."""

    resp: Array
    rt: Array


def store_as_floats(model: Any) -> None:
    """Turn a frozen model's fields into finite floats, or arrays of them."""
    for field in fields(model):
        given = getattr(model, field.name)
        if isinstance(given, float) and math.isfinite(given):  # the usual case, on every frame
            continue
        try:
            value = np.array(given, dtype=float)
        except (TypeError, ValueError):
            raise InputError(f"{field.name} must be a number.") from None
        require(np.isfinite(value), f"{field.name} must be finite.")
        object.__setattr__(model, field.name, value if value.ndim else float(value))


def require(holds: Values, message: str) -> None:
    if holds is not True and not np.all(holds):
        raise InputError(message)


def common_shape(*parameters: Values) -> tuple[int, ...]:
    try:
        return np.broadcast(*parameters).shape
    except ValueError:
        raise InputError("Per-trial parameters must all have the same length.") from None


def require_trial_count(n: int, shape: tuple[int, ...]) -> None:
    require(n >= 0, "The number of trials can't be negative.")
    require(shape in ((), (1,), (n,)), f"Parameters of shape {shape} can't give {n} trials.")


def blocks(n: int, size: int = BLOCK) -> Iterator[slice]:
    return (slice(start, min(start + size, n)) for start in range(0, n, size))


def in_blocks(function: Callable[..., Array], *arguments: Values, size: int = BLOCK) -> Array:
    """Apply an elementwise function to broadcast arguments, one cache-sized block at a time.

    The first argument arrives as a flat array; other scalars stay scalars, which is cheaper.
    """
    broadcast = np.broadcast(*arguments)
    flat = [
        np.broadcast_to(x, broadcast.shape).reshape(-1) if i == 0 or np.ndim(x) else x
        for i, x in enumerate(arguments)
    ]
    result = np.empty(broadcast.size)
    for block in blocks(broadcast.size, size):
        result[block] = function(*(x[block] if np.ndim(x) else x for x in flat))
    return result.reshape(broadcast.shape)[()]
