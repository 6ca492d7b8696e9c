import os

import numpy as np

from picsom.storage.array_cache import ArrayCache, cache_key


def test_cache_stays_near_its_size_and_keeps_what_is_used(tmp_path):
    cache, arrays = ArrayCache(tmp_path / "cache", 400_000, compress=False), {"a": np.zeros(500)}
    cache.put(used := cache_key("used"), arrays)
    for number in range(1500):
        cache.put(key := cache_key(number), arrays)
        if key in cache:
            os.utime(cache._path(key), (number, number))
    assert cache.get(used)["a"].shape == (500,)
    assert cache_key(0) not in cache
    assert sum(file.stat().st_size for file in cache.folder.glob("*/*")) < 1_500_000


def test_cache_that_cannot_be_written_holds_nothing(tmp_path):
    cache = ArrayCache(tmp_path / "no library" / "cache", 1000, compress=True)
    cache.put(cache_key(1), {"a": np.zeros(1)})
    assert cache.get(cache_key(1)) is None
    assert list(tmp_path.iterdir()) == []


def test_keys_tell_apart_arrays_that_print_alike():
    one, other = np.zeros((2, 5000))
    other[2500] = 1
    assert len({cache_key(one), cache_key(other), cache_key(one.reshape(2, -1))}) == 3
