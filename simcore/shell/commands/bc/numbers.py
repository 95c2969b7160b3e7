"""bc's arithmetic: exact decimals, cut off and never rounded. A number's scale is its exponent."""

import math
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, ROUND_DOWN, Context, Decimal, localcontext
from typing import Final

MAX_DIGITS: Final = 20_000
MAX_LIBRARY_SCALE: Final = 1000
EXACT: Final = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN, rounding=ROUND_DOWN)
ZERO: Final = Decimal(0)
ONE: Final = Decimal(1)
_DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class BcRuntimeError(Exception):
    pass


def too_long() -> BcRuntimeError:
    return BcRuntimeError(f"the simulator's numbers have at most {MAX_DIGITS} digits")


def scale_of(value: Decimal) -> int:
    return max(0, -int(value.as_tuple().exponent))


def length_of(value: Decimal) -> int:
    return max(1, max(value.adjusted() + 1 if value else 0, 0) + scale_of(value))


def cut(value: Decimal, scale: int) -> Decimal:
    return value.quantize(ONE.scaleb(-scale))


def divide(left: Decimal, right: Decimal, scale: int) -> Decimal:
    if not right:
        raise BcRuntimeError("Divide by zero")
    return (left.scaleb(scale) // right).scaleb(-scale)


def _power(base: Decimal, exponent: int, scale: int) -> Decimal:
    if length_of(base) * abs(exponent) > 10 * MAX_DIGITS and base.as_tuple().digits != (1,):
        raise too_long()
    if abs(base.adjusted() * exponent) > 10 * MAX_DIGITS or abs(exponent) >> 62:
        raise too_long()
    if not exponent:
        return ONE
    exact = base ** abs(exponent)
    if exponent < 0:
        return divide(ONE, exact, scale)
    return cut(exact, min(scale_of(base) * exponent, max(scale, scale_of(base))))


def calculate(operator: str, left: Decimal, right: Decimal, scale: int) -> Decimal:
    """Call this, like everything here, inside the `EXACT` context."""
    match operator:
        case "+":
            return left + right
        case "-":
            return left - right
        case "*":
            scales = scale_of(left), scale_of(right)
            return cut(left * right, min(sum(scales), max(scale, *scales)))
        case "/":
            return divide(left, right, scale)
        case "%":
            if not right:
                raise BcRuntimeError("Modulo by zero")
            return left - divide(left, right, scale) * right
        case "^":
            return _power(left, int(right), scale)
        case "&&" | "||":
            return Decimal(bool(left and right if operator == "&&" else left or right))
    order = "<" if left < right else ">" if left > right else "="
    return Decimal(order != "=" if operator == "!=" else order in operator)


def square_root(value: Decimal, scale: int) -> Decimal:
    if value < 0:
        raise BcRuntimeError("Square root of a negative number")
    if value in (0, 1):
        return cut(value, 0)
    scale = max(scale, scale_of(value))
    return Decimal(math.isqrt(int(value.scaleb(2 * scale)))).scaleb(-scale)


def _arctangent(x: Decimal) -> Decimal:
    halvings = 0
    while abs(x) > Decimal("0.05"):
        x, halvings = x / (1 + (1 + x * x).sqrt()), halvings + 1
    total, term, count = ZERO, x, 1
    while total + term / count != total:
        total, term, count = total + term / count, -term * x * x, count + 2
    return total * (1 << halvings)


def _sine(x: Decimal, cosine: bool) -> Decimal:
    x %= 8 * _arctangent(ONE)
    total, term, count = ZERO, ONE if cosine else x, 0 if cosine else 1
    while total + term != total:
        total, term, count = total + term, -term * x * x / (count + 1) / (count + 2), count + 2
    return total


def library(name: str, x: Decimal, scale: int) -> Decimal:
    """s, c, a, l and e, the functions of `bc -l`."""
    if scale > MAX_LIBRARY_SCALE or length_of(x) > 2000 or (name == "e" and abs(x) > 2000):
        raise BcRuntimeError(f"the simulator's {name}() gives at most {MAX_LIBRARY_SCALE} digits")
    if name == "l" and x <= 0:
        return cut(1 - ONE.scaleb(scale), scale)
    if name == "a" and not x:
        return ZERO
    whole_digits = int(abs(x)) // 2 if name == "e" else max(x.adjusted(), 0)
    with localcontext(Context(prec=scale + whole_digits + 15)):
        if name in "el":
            value = x.exp() if name == "e" else x.ln()
        else:
            value = _arctangent(x) if name == "a" else _sine(x, cosine=name == "c")
    return cut(value, scale)


def read_number(text: str, base: int) -> Decimal:
    if len(text) > MAX_DIGITS:
        raise too_long()
    whole, _, fraction = text.partition(".")
    if base == 10 and (whole + fraction).isdigit():
        return Decimal(text)
    if len(text) == 1:
        return Decimal(_DIGITS.index(text))
    value = ZERO
    for digit in whole + fraction:
        value = value * base + min(_DIGITS.index(digit), base - 1)
    return divide(value, Decimal(base) ** len(fraction), len(fraction))


def write_number(value: Decimal, base: int) -> str:
    if not value:
        return "0"
    sign, value = "-" * (value < 0), abs(value)
    if base == 10:
        return sign + f"{value:f}".removeprefix("0")

    def digit(number: Decimal) -> str:
        return _DIGITS[int(number)] if base <= 16 else f" {int(number):0{len(str(base - 1))}}"

    whole, fraction = divmod(value, 1)
    digits = []
    while whole:
        whole, rest = divmod(whole, base)
        digits.append(digit(rest))
    after, weight = [], ONE
    scale = scale_of(value)
    while weight.adjusted() < scale:
        first, fraction = divmod(fraction * base, 1)
        after.append(digit(first))
        weight *= base
    return sign + "".join(reversed(digits)) + ("." + "".join(after).lstrip() if after else "")
