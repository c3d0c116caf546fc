"""Control of the linear algebra library's threads."""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
T = TypeVar("T")

_controller = cache(ThreadpoolController)


def on_one_core(work: Callable[P, T]) -> Callable[P, T]:
    """For work made of many small products, where further threads only spin."""

    @wraps(work)
    def limited(*arguments: P.args, **options: P.kwargs) -> T:
        with _controller().limit(limits=1, user_api="blas"):
            return work(*arguments, **options)

    return limited
