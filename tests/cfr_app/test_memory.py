import gc
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cfr_app.memory import TABLES, Pool, bytes_held
from cfr_app.ui.memo import remembered
from cfr_core.datasets import build_dataset
from cfr_core.tables import to_csv


@pytest.mark.parametrize(
    "make",
    [
        lambda: pd.DataFrame(np.ones((20_000, 30))).assign(extra=1.0),
        lambda: np.ones(10**6)[:5],
        lambda: np.array([f"Nb{i}Sn" for i in range(30_000)], dtype=object),
        lambda: {i: np.ones(100) for i in range(2000)},
        lambda: [shared := np.ones(10**5), (shared, bytes(10**6))],
    ],
)
def test_sizes_agree_with_pythons_own_account(make):
    make()
    tracemalloc.start()
    value = make()
    traced, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert bytes_held(value) == pytest.approx(traced, rel=0.15)


def test_text_columns_count():
    assert bytes_held(pd.DataFrame({"note": ["x" * 1000 + str(i) for i in range(1000)]})) > 10**6


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(1, 60)), max_size=40))
def test_a_pool_stays_within_its_budget_and_keeps_the_latest(requests):
    pool, made = Pool(100_000), []
    for key, kilobytes in requests:
        value = weakref.ref(pool.get(key, lambda kilobytes=kilobytes: np.ones(kilobytes * 125)))
        assert value() is not None
        made.append(value)
        sizes = {id(ref()): ref().nbytes for ref in made if ref() is not None}.values()
        assert sum(sizes) - max(sizes) <= 100_000


def test_filter_changes_do_not_pile_up_even_when_values_grow_in_use(monkeypatch):
    class Rows:
        pass

    monkeypatch.setattr(TABLES, "budget", 2.5e6)
    made = weakref.WeakSet()
    for change in range(12):
        made.add(rows := remembered(Rows, "filtered", change, is_table=True))
        rows.matrix = np.ones(125_000)
    assert 2 <= len(made) <= 4


def test_a_value_above_the_budget_survives_small_ones_and_is_computed_once():
    pool, calls = Pool(10_000), []

    def large():
        calls.append(time.sleep(0.05))
        return np.ones(10**5)

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: pool.get("large", large), range(3)))
    pool.get("small", list)
    pool.get("large", large)
    assert len(calls) == 1


def test_a_dropped_value_that_is_still_in_use_is_not_computed_twice():
    pool = Pool(1)
    in_use = [pool.get(key, lambda: np.ones(1000)) for key in range(3)]
    assert pool.get(0, list) is in_use[0]


def test_an_open_data_page_keeps_no_data_set_alive_and_still_downloads_it(open_page, monkeypatch):
    built, downloads = [], []

    def build(table, recipe):
        built.append(weakref.ref(dataset := build_dataset(table, recipe)))
        return dataset

    monkeypatch.setattr("cfr_app.ui.data.build_dataset", build)
    monkeypatch.setattr("cfr_app.views.data.overview.download", lambda _, make, name: downloads.append(make))
    TABLES.clear()
    open_page("data")
    expected = to_csv(built[-1]().to_frame())
    TABLES.clear()
    gc.collect()
    assert built[-1]() is None
    assert downloads[-1]() == expected
