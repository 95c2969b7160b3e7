"""Variables written as the commands that would recreate them."""

from simcore.shell.bash.variables import Associative, Indexed, Variables
from simcore.shell.quoting import double_quote, quote


def array_text(array: Indexed | Associative) -> str:
    keys = [key if quote(key) == key else double_quote(key) for key in array.keys()]  # noqa: SIM118
    items = [
        f"[{key}]={double_quote(value)}" for key, value in zip(keys, array.values(), strict=True)
    ]
    return f"({' '.join(items)}{' ' if items and isinstance(array, Associative) else ''})"


def declaration(variables: Variables, name: str) -> str:
    value, flags = variables.values.get(name), variables.flags(name)
    if value is None and (value := variables.dynamic(name)) and not isinstance(value, str):
        flags = "a"
    head = f"declare -{flags or '-'} {name}"
    if value is None:
        return head
    return f"{head}={double_quote(value) if isinstance(value, str) else array_text(value)}"
