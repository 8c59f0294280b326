import contextlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_core.errors import StorageError
from cfr_core.storage import digest, dumps, load, loads, save

plain_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.binary(),
    lambda inner: (
        st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=8,
)
FRAME = pd.DataFrame(
    {"text": ["NaN", "=1", None], "number": [1.5, np.nan, 3], "flag": [True, False, True]}, [7, 8, 9]
)


def with_manifest(**changes):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(
            "manifest.json",
            json.dumps({"format": "tc-explorer", "version": 1, "kind": "model", "value": 1} | changes),
        )
    return buffer.getvalue()


@given(plain_values)
def test_values_come_back_equal(value):
    assert loads(dumps(value, "item"), "item") == value


def test_frames_and_arrays_come_back_equal():
    array = np.arange(6, dtype=np.float32).reshape(2, 3).T
    frame, same = loads(dumps((FRAME, array), "item"), "item")
    pd.testing.assert_frame_equal(frame, FRAME)
    np.testing.assert_array_equal(same, array, strict=True)


def test_a_digest_sees_every_cell():
    array, seen = np.zeros((21_263, 81)), set()
    for cell in np.random.default_rng(0).permutation(array.size)[:10]:
        array.flat[cell] += 1e-12
        seen.add(digest(array))
    assert len(seen) == 10


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (with_manifest(version=99), "newer Tc Explorer"),
        (with_manifest(kind="workspace"), "is a workspace file"),
        (with_manifest(format="other"), "not a Tc Explorer"),
        (with_manifest(value={"object": "pathlib:Path", "state": {}}), "not a Tc Explorer"),
        (
            with_manifest(value={"object": "cfr_core.parallel.runner:Runner", "state": {}}),
            "not a Tc Explorer",
        ),
        (with_manifest()[:-30], "cut short"),
    ],
    ids=range(6),
)
def test_other_files_are_refused(data, cause):
    with pytest.raises(StorageError, match=cause):
        loads(data, "model")


@given(st.integers(0, 10**6), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(position, flip):
    data = bytearray(dumps(FRAME, "item"))
    data[position % len(data)] ^= flip
    with contextlib.suppress(StorageError):
        pd.testing.assert_frame_equal(loads(bytes(data), "item"), FRAME)


def test_a_full_disk_keeps_the_earlier_file(tmp_path, monkeypatch):
    def write_half(path, data):
        with path.open("wb") as stream:
            stream.write(data[:20])
        raise OSError(28, "No space left on device")

    save("earlier", path := tmp_path / "item", "item")
    monkeypatch.setattr(Path, "write_bytes", write_half)
    with pytest.raises(StorageError, match="No space left"):
        save("later", path, "item")
    assert load(path, "item") == "earlier"
    assert list(tmp_path.iterdir()) == [path]
