"""A Numba type for a few SIMD registers, so that kernels are vectorised by construction.

A *block* is a small float32 matrix with ``LANES`` columns, one register a row. Its height is part
of its type, so every operation below is unrolled. LLVM's own vectoriser gives up on the prior's
kernel, whose loops add to overlapping rows.

Matrices are tuples of tuples of float32, whose shape Numba knows when it compiles. Nothing here
checks bounds. Numba's cache does not watch this file: delete ``__pycache__`` after editing it.
"""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16 if "+avx512f" in binding.get_host_cpu_features().flatten() else 8
FACTORS_PER_PRODUCT = 4  # each may reach 2**31 before a float32 product overflows

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FUSED = ("contract",)

Row = Any  # an LLVM vector value
Typed = tuple[Any, Callable[..., Any]]  # an intrinsic's signature and its code generator


class Block(types.Type):
    """The type of ``height`` rows of ``LANES`` floats."""

    def __init__(self, height: int) -> None:
        self.height = height
        super().__init__(f"Block({height})")


@register_model(Block)
class _BlockModel(models.PrimitiveModel):
    def __init__(self, manager: Any, block: Block) -> None:
        super().__init__(manager, block, ir.ArrayType(_FLOATS, block.height))


def _operation(result: Any, inputs: Sequence[Any], emit: Callable[..., Any]) -> Typed:
    """Make an intrinsic of ``emit``, which sees blocks and tuples as lists, arrays as pointers."""

    def generate(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
        def unpack(kind: Any, value: Any) -> Any:
            if isinstance(kind, Block):
                return cgutils.unpack_tuple(builder, value)
            if isinstance(kind, types.UniTuple):
                return [unpack(kind.dtype, item) for item in cgutils.unpack_tuple(builder, value)]
            if isinstance(kind, types.Array):
                return context.make_array(kind)(context, builder, value).data
            return value

        rows = emit(builder, *map(unpack, signature.args, values))
        return cgutils.pack_array(builder, rows) if rows else context.get_dummy_value()

    return result(*inputs), generate


def _addresses(builder: Any, array: Any, start: Any, stride: Any, count: int) -> list[Any]:
    offsets = (builder.add(start, builder.mul(stride, stride.type(row))) for row in range(count))
    return [builder.bitcast(builder.gep(array, [at]), _FLOATS.as_pointer()) for at in offsets]


def _shuffle(builder: Any, row: Row, order: list[int]) -> Row:
    return builder.shuffle_vector(row, row, _INTEGERS(order))


def _repeat(builder: Any, number: Any) -> Row:
    first = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * LANES)


@intrinsic
def load(_: Any, array: Any, start: Any, stride: Any, like: Any) -> Typed:
    """Read as many rows as the tuple ``like`` is long, ``stride`` apart in a flat array."""

    def emit(builder: Any, array: Any, start: Any, stride: Any, like: Any) -> list[Row]:
        addresses = _addresses(builder, array, start, stride, len(like))
        return [builder.load(address, align=4) for address in addresses]

    return _operation(Block(len(like)), (array, types.intp, types.intp, like), emit)


@intrinsic
def store(_: Any, array: Any, start: Any, stride: Any, block: Any) -> Typed:
    """Write a block's rows ``stride`` apart in a flat array."""

    def emit(builder: Any, array: Any, start: Any, stride: Any, rows: list[Row]) -> None:
        addresses = _addresses(builder, array, start, stride, len(rows))
        for row, address in zip(rows, addresses, strict=True):
            builder.store(row, address, align=4)

    return _operation(types.void, (array, types.intp, types.intp, block), emit)


@intrinsic
def transform(_: Any, matrix: Any, block: Any) -> Typed:
    """The matrix product ``matrix @ block``."""

    def emit(builder: Any, matrix: list[list[Any]], rows: list[Row]) -> list[Row]:
        def combine(weights: list[Any]) -> Row:
            terms = (
                builder.fmul(_repeat(builder, weight), row, flags=_FUSED)
                for weight, row in zip(weights, rows, strict=True)
            )
            return reduce(lambda total, term: builder.fadd(total, term, flags=_FUSED), terms)

        return [combine(weights) for weights in matrix]

    return _operation(Block(len(matrix)), (matrix, block), emit)


@intrinsic
def add_outer_product(_: Any, sums: Any, left: Any, right: Any) -> Typed:
    """Add ``left[i] * right[j]`` to ``sums[i, j]``, lane by lane."""

    def emit(builder: Any, sums: Any, left: list[Row], right: list[Row]) -> None:
        pairs = [(first, second) for first in left for second in right]
        index = ir.IntType(64)
        addresses = _addresses(builder, sums, index(0), index(LANES), len(pairs))
        for pair, address in zip(pairs, addresses, strict=True):
            product = builder.fmul(*pair, flags=_FUSED)
            total = builder.fadd(builder.load(address, align=4), product, flags=_FUSED)
            builder.store(total, address, align=4)

    return _operation(types.void, (sums, left, right), emit)


@intrinsic
def add_scaled(_: Any, total: Any, array: Any, starts: Any, offset: Any, row: Any) -> Typed:
    """Add ``array[starts[i] + offset] * row`` to each row ``i`` of ``total``."""

    def emit(
        builder: Any, total: list[Row], array: Any, starts: list[Any], offset: Any, row: list[Row]
    ) -> list[Row]:
        numbers = (builder.load(builder.gep(builder.gep(array, [at]), [offset])) for at in starts)
        products = (builder.fmul(_repeat(builder, each), *row, flags=_FUSED) for each in numbers)
        return [builder.fadd(*pair, flags=_FUSED) for pair in zip(total, products, strict=True)]

    return _operation(total, (total, array, starts, types.intp, row), emit)


@intrinsic
def add_run(_: Any, target: Any, at: Any, source: Any, start: Any, like: Any) -> Typed:
    """Add as many consecutive floats as the tuple ``like`` is long from one array to another."""

    def emit(builder: Any, target: Any, at: Any, source: Any, start: Any, like: Any) -> None:
        run = ir.VectorType(ir.FloatType(), len(like)).as_pointer()
        places = builder.gep(target, [at]), builder.gep(source, [start])
        addresses = [builder.bitcast(place, run) for place in places]
        total = builder.fadd(*(builder.load(address, align=4) for address in addresses))
        builder.store(total, addresses[0], align=4)

    return _operation(types.void, (target, types.intp, source, types.intp, like), emit)


@intrinsic
def filled(_: Any, number: Any, like: Any) -> Typed:
    """As many rows as the tuple ``like`` is long, with one number in every lane."""

    def emit(builder: Any, number: Any, like: Any) -> list[Row]:
        return [_repeat(builder, number)] * len(like)

    return _operation(Block(len(like)), (types.float32, like), emit)


@intrinsic
def swap_neighbours(_: Any, block: Any) -> Typed:
    """Exchange lanes 0 and 1, 2 and 3, ...: the real and imaginary parts of complex numbers."""

    def emit(builder: Any, rows: list[Row]) -> list[Row]:
        return [_shuffle(builder, row, [lane ^ 1 for lane in range(LANES)]) for row in rows]

    return _operation(block, (block,), emit)


@intrinsic
def multiply_into(_: Any, product: Any, block: Any) -> Typed:
    """Multiply a running product, a row of mantissas over a row of exponents, by each row.

    A sum of logarithms then takes one logarithm, at the very end. Factors must be positive.
    """

    def emit(builder: Any, product: list[Row], rows: list[Row]) -> list[Row]:
        mantissa, exponent = product
        for first in range(0, len(rows), FACTORS_PER_PRODUCT):
            group = reduce(builder.fmul, rows[first : first + FACTORS_PER_PRODUCT])
            bits = builder.bitcast(builder.fmul(mantissa, group), _INTEGERS)
            power = builder.sub(builder.lshr(bits, _INTEGERS(23)), _INTEGERS(127))
            exponent = builder.fadd(exponent, builder.sitofp(power, _FLOATS))
            fraction = builder.and_(bits, _INTEGERS(2**23 - 1))
            mantissa = builder.bitcast(builder.or_(fraction, _INTEGERS(127 << 23)), _FLOATS)
        return [mantissa, exponent]

    return _operation(product, (product, block), emit)


def _define_arithmetic(symbol: Callable[..., Any], instruction: str) -> None:
    """Give blocks an elementwise operator; the right side may be one row or a float32."""

    def emit(builder: Any, left: list[Row], right: Any) -> list[Row]:
        right = right if isinstance(right, list) else [_repeat(builder, right)]
        pairs = zip(left, right * (len(left) // len(right)), strict=True)
        return [getattr(builder, instruction)(*pair, flags=_FUSED) for pair in pairs]

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Typed:
        return _operation(left, (left, right), emit)

    @overload(symbol, inline="always")
    def choose(left, right):  # type: ignore[no-untyped-def]  # Numba compares the signatures
        return (lambda left, right: apply(left, right)) if isinstance(left, Block) else None


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")
_define_arithmetic(operator.truediv, "fdiv")
