"""The same work for many subjects, on this machine's cores or on a Dask cluster."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any, TypeVar

from ..errors import InputError
from ..progress import Progress

T = TypeVar("T")


def each(
    work: Callable[..., T],
    orders: Sequence[tuple[Any, ...]],
    progress: Progress,
    *,
    scheduler: str | None = None,
    heavy: bool = True,
) -> list[T | InputError]:
    """``work(*order)`` for each order. One that is refused gives its error, and the rest go on.

    Light work stays in this process. A cluster's workers must see the same files.
    """
    import joblib

    with ExitStack() as stack:
        jobs = min(joblib.cpu_count(), 8) if heavy and len(orders) > 3 else 1
        if scheduler:
            stack.enter_context(_client(scheduler))
            stack.enter_context(joblib.parallel_config("dask"))
            jobs = -1
        results: list[T | InputError] = []
        progress(0, f"Subject 1 of {len(orders)}")
        calls = (joblib.delayed(_attempt)(work, order) for order in orders)
        for result in joblib.Parallel(jobs, return_as="generator")(calls):
            results.append(result)
            if len(results) < len(orders) and len(results) % (1 + len(orders) // 200) == 0:
                progress(len(results) / len(orders), f"Subject {len(results) + 1} of {len(orders)}")
    return results


def _attempt(work: Callable[..., T], order: tuple[Any, ...]) -> T | InputError:
    try:
        return work(*order)
    except InputError as error:
        return InputError(str(error))


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "--scheduler needs Dask: install Calvaria with its extra “cluster”."
        ) from None
    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
