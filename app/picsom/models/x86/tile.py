"""The innermost loop of the 8-bit matrix product, written as LLVM instructions.

No compiler finds this loop by itself. With VNNI, one instruction multiplies and adds in 32 bits.
With AVX2 it takes two, and sums that wrap around in 16 bits. Both give the same integers.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from picsom.models.x86 import cpu_has

_WIDE = cpu_has("avx512f", "avx512vnni")
VNNI = _WIDE or cpu_has("avxvnni")
ROWS, COLUMNS = (8, 32) if _WIDE else (4, 16)
"""The outputs of one tile. With more, its sums no longer stay in the vector registers."""
STEP = 4
"""Inputs that one instruction multiplies for each output."""
SPAN = 128
"""Inputs that are summed as integers, and that share a scale."""

_VECTORS, _LANES = 2, COLUMNS // 2
_BYTES, _SHORTS = ir.VectorType(ir.IntType(8), 4 * _LANES), ir.VectorType(ir.IntType(16), 2 * _LANES)
_INTS, _FLOATS = ir.VectorType(ir.IntType(32), _LANES), ir.VectorType(ir.FloatType(), _LANES)
_SUMS = _INTS if VNNI else _SHORTS
_CELLS = [(row, vector) for row in range(ROWS) for vector in range(_VECTORS)]


class _Writer:
    """Vector instructions on an intrinsic's arguments, which are C-contiguous arrays."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def array(self, array_type: Any, value: Any) -> Any:
        return array_type, self.context.make_array(array_type)(self.context, self.builder, value)

    def fields(self, tuple_type: Any, value: Any) -> list[Any]:
        return list(map(self.array, tuple_type, cgutils.unpack_tuple(self.builder, value)))

    def length(self, array: Any, axis: int) -> Any:
        return self.builder.extract_value(array[1].shape, axis)

    def pointer(self, array: Any, kind: Any, *index: Any) -> Any:
        """Point at values of this kind, from the start of ``array[index]``."""
        index += (cgutils.intp_t(0),) * (array[0].ndim - len(index))
        item = cgutils.get_item_pointer(self.context, self.builder, *array, index)
        return self.builder.bitcast(item, kind.as_pointer())

    def store(self, value: Any, pointer: Any, offset: int) -> None:
        self.builder.store(value, cgutils.gep(self.builder, pointer, offset), align=1)

    def load(self, pointer: Any, offset: int) -> Any:
        return self.builder.load(cgutils.gep(self.builder, pointer, offset), align=1)

    def broadcast(self, pointer: Any, offset: int) -> Any:
        value = self.load(pointer, offset)
        empty = ir.VectorType(value.type, _LANES)(None)
        first = self.builder.insert_element(empty, value, cgutils.int32_t(0))
        return self.builder.shuffle_vector(first, first, _INTS(None))

    def call(self, name: str, result: Any, *values: Any) -> Any:
        signature = ir.FunctionType(result, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, signature, name), values)

    def fma(self, factor: Any, other: Any, addend: Any) -> Any:
        return self.call(f"llvm.fma.v{_LANES}f32", _FLOATS, factor, other, addend)

    def add_products(self, sums: Any, inputs: Any, weights: Any) -> Any:
        """Each 32 bits of the inputs hold four unsigned bytes; those of the weights, four signed ones."""
        if VNNI:
            return self.call(f"llvm.x86.avx512.vpdpbusd.{32 * _LANES}", _INTS, sums, inputs, weights)
        factors = (self.builder.bitcast(vector, _BYTES) for vector in (inputs, weights))
        return self.builder.add(sums, self.call("llvm.x86.avx2.pmadd.ub.sw", _SHORTS, *factors))

    def as_floats(self, sums: Any) -> Any:
        if not VNNI:
            sums = self.call("llvm.x86.avx2.pmadd.wd", _INTS, sums, _SHORTS([1] * _SHORTS.count))
        return self.builder.sitofp(sums, _FLOATS)


@intrinsic
def multiply_tile(_: Any, rows: Any, packed: Any, out: Any, tile: Any, panel: Any) -> Any:
    """Fill ROWS × COLUMNS of `out`, from one tile of `product.Rows` and one panel of `product.Packed`."""
    return types.none(rows, packed, out, types.intp, types.intp), _write_tile


def _write_tile(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    write, number = _Writer(context, builder), cgutils.intp_t
    inputs, input_scales = write.fields(signature.args[0], values[0])
    panels, starts, scales, bias = write.fields(signature.args[1], values[1])
    out, tile, panel = write.array(signature.args[2], values[2]), values[3], values[4]
    column = builder.mul(panel, number(COLUMNS))
    totals = {cell: cgutils.alloca_once_value(builder, _FLOATS(None)) for cell in _CELLS}
    sums = {cell: cgutils.alloca_once(builder, _SUMS) for cell in _CELLS}

    with cgutils.for_range(builder, write.length(starts, axis=0)) as span:
        for (_, vector), cell in sums.items():
            builder.store(write.load(write.pointer(starts, _SUMS, span.index, column), vector), cell)
        first = builder.mul(span.index, number(SPAN // STEP))
        left = builder.sub(write.length(panels, axis=1), first)
        _add_products(
            write,
            sums,
            write.pointer(inputs, _INTS.element, tile, span.index),
            write.pointer(panels, _INTS, panel, first),
            steps=write.call("llvm.smin.i64", number, number(SPAN // STEP), left),
        )
        for (row, vector), total in totals.items():
            wide = write.as_floats(builder.load(sums[row, vector]))
            scale = write.broadcast(write.pointer(input_scales, _FLOATS.element, tile, span.index), row)
            builder.store(write.fma(wide, scale, builder.load(total)), total)

    for (row, vector), total in totals.items():
        scale, shift = (write.load(write.pointer(array, _FLOATS, column), vector) for array in (scales, bias))
        result = write.pointer(
            out, _FLOATS, builder.add(builder.mul(tile, number(ROWS)), number(row)), column
        )
        write.store(write.fma(builder.load(total), scale, shift), result, vector)
    return context.get_dummy_value()


def _add_products(
    write: _Writer, sums: dict[tuple[int, int], Any], inputs: Any, weights: Any, steps: Any
) -> None:
    """Add one span's products to the sums."""
    builder = write.builder
    with cgutils.for_range(builder, steps) as step:
        step_inputs = builder.gep(inputs, [step.index])
        step_weights = builder.gep(weights, [builder.mul(step.index, cgutils.intp_t(_VECTORS))])
        for (row, vector), cell in sums.items():
            four = write.broadcast(step_inputs, row * SPAN // STEP)
            builder.store(
                write.add_products(builder.load(cell), four, write.load(step_weights, vector)), cell
            )


@intrinsic
def power_of_two(_: Any, exponent: Any) -> Any:
    """2 to the power of an int32 from −126 to 127, as a float32. Unlike a call, it is vectorised."""

    def write(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        biased = builder.add(values[0], cgutils.int32_t(127))
        return builder.bitcast(builder.shl(biased, cgutils.int32_t(23)), ir.FloatType())

    return types.float32(types.int32), write
