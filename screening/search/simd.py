"""Operations on sets of grid points, one bit a point, written as LLVM vector code.

numba does not vectorise a masked add or a compare-to-bits by itself. These use generic vector
types only, so LLVM lowers them to whatever the processor has. Arrays must be C-contiguous, and
nothing checks their bounds. A ``size`` is a tuple with an entry per vector of a set: its length is
part of its type, so each size gets its own unrolled code.

numba's cache does not see edits here: touch kernel.py after one.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types

TILE = 64  # points in a tile, one 64-bit word of a set
LANES = 8  # tiles in a 512-bit vector
GROUP = 40  # the most tiles whose flags are handled in one word

# Untyped, since callers do not pass the typing context that each definition takes first.
intrinsic: Any = extending.intrinsic

_WORD, _INT = ir.IntType(64), ir.IntType(32)
_WORDS = ir.VectorType(_WORD, LANES)


def _data(context: Any, builder: Any, signature: Any, arguments: Any, position: int) -> Any:
    """The address of the element of the array argument at ``position`` that the next argument indexes."""
    array = context.make_array(signature.args[position])(context, builder, arguments[position])
    return builder.gep(array.data, [arguments[position + 1]])


def _vector_at(builder: Any, address: Any, offset: int, vector: Any) -> Any:
    return builder.bitcast(builder.gep(address, [_WORD(offset)]), vector.as_pointer())


def _load(builder: Any, address: Any, offset: int, vector: Any) -> Any:
    return builder.load(_vector_at(builder, address, offset, vector), align=4)


def _store(builder: Any, value: Any, address: Any, offset: int) -> None:
    builder.store(value, _vector_at(builder, address, offset, value.type), align=4)


def _splat(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, lanes)(None))


def _pack(builder: Any, flag_vectors: list[Any]) -> Any:
    """Vectors of flags as the bits of one word."""
    word = _WORD(0)
    for index, flags in enumerate(flag_vectors):
        lanes = flags.type.count
        bits = builder.zext(builder.bitcast(flags, ir.IntType(lanes)), _WORD)
        word = builder.or_(word, builder.shl(bits, _WORD(index * lanes)))
    return word


def _group(size: Any) -> int:
    return min(GROUP, size.count * LANES)


def _masked_add(lanes: int, total: int) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _data(context, builder, signature, arguments, 0)
        addend = _splat(builder, arguments[3], lanes)
        for offset in range(0, total, lanes):
            part = builder.trunc(builder.lshr(arguments[2], _WORD(offset)), ir.IntType(lanes))
            chosen = builder.bitcast(part, ir.VectorType(ir.IntType(1), lanes))
            old = _load(builder, address, offset, addend.type)
            _store(builder, builder.select(chosen, builder.add(old, addend), old), address, offset)

    return build


@intrinsic
def add_to_points(typing: Any, values: Any, start: Any, bits: Any, amount: Any) -> Any:
    """``values[start + k] += amount`` for each point k of a tile whose bit is set."""
    return types.void(values, types.int64, types.uint64, types.int32), _masked_add(16, TILE)


@intrinsic
def add_to_tiles(typing: Any, values: Any, start: Any, bits: Any, amount: Any, size: Any) -> Any:
    """The same for each tile of a group."""
    return types.void(values, types.int64, types.uint64, types.int32, size), _masked_add(LANES, _group(size))


@intrinsic
def points_below(typing: Any, values: Any, start: Any, threshold: Any) -> Any:
    """The bits of the tile ``values[start:]`` that are below the threshold."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, limit = _data(context, builder, signature, arguments, 0), _splat(builder, arguments[2], 16)
        parts = [_load(builder, address, offset, limit.type) for offset in range(0, TILE, 16)]
        return _pack(builder, [builder.fcmp_ordered("<", part, limit) for part in parts])

    return types.uint64(values, types.int64, types.float32), build


@intrinsic
def divide(
    typing: Any,
    sets: Any,
    whole: Any,
    masks: Any,
    mask: Any,
    into: Any,
    inside: Any,
    rest: Any,
    outside: Any,
    size: Any,
) -> Any:
    """Write the points of a set that are inside a mask, and the others; return whether each has any."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, cut, *targets = (_data(context, builder, signature, arguments, at) for at in (0, 2, 4, 6))
        seen = [_WORDS(None), _WORDS(None)]
        for offset in range(0, size.count * LANES, LANES):
            points = _load(builder, source, offset, _WORDS)
            within = builder.and_(points, _load(builder, cut, offset, _WORDS))
            for side, part in enumerate((within, builder.xor(points, within))):
                _store(builder, part, targets[side], offset)
                seen[side] = builder.or_(seen[side], part)
        words = [_pack(builder, [builder.icmp_unsigned("!=", part, _WORDS(None))]) for part in seen]
        found = [builder.icmp_unsigned("!=", word, _WORD(0)) for word in words]
        return context.make_tuple(builder, signature.return_type, found)

    index = types.int64
    return types.UniTuple(types.boolean, 2)(sets, index, masks, index, into, index, rest, index, size), build


@intrinsic
def classify_tiles(typing: Any, sets: Any, start: Any, size: Any) -> Any:
    """For the group of tiles at ``sets[start:]``: a bit for each that is full, and for each in part."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _data(context, builder, signature, arguments, 0)
        parts = [_load(builder, address, offset, _WORDS) for offset in range(0, _group(size), LANES)]
        full = _pack(builder, [builder.icmp_unsigned("==", part, _WORDS([-1] * LANES)) for part in parts])
        used = _pack(builder, [builder.icmp_unsigned("!=", part, _WORDS(None)) for part in parts])
        return context.make_tuple(builder, signature.return_type, [full, builder.xor(used, full)])

    return types.UniTuple(types.uint64, 2)(sets, types.int64, size), build


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.uint64), build
