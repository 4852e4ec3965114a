"""Give a function named parameters that are declared elsewhere, as `help`, Typer and Gradio read them."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def spelt_out(parameters: Iterable[tuple[str, Any, Any]]) -> Callable[[Function], Function]:
    """Show a function's last parameter, `*args` or `**kwargs`, as these names, each with its type and default."""

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *own, rest = signature.parameters.values()
        kind = rest.KEYWORD_ONLY if rest.kind is rest.VAR_KEYWORD else rest.POSITIONAL_OR_KEYWORD
        added = [inspect.Parameter(name, kind, annotation=hint, default=default) for name, hint, default in parameters]
        vars(function)["__signature__"] = signature.replace(parameters=[*own, *added])
        return function

    return decorate
