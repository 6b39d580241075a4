from tablestream.infra.lru import LruCache


def test_a_full_cache_drops_what_was_used_longest_ago():
    cache = LruCache(2)
    cache.put("a", 1)
    cache.put("b", 2)
    assert cache.get_or_add("a", lambda: 9) == 1
    assert cache.get_or_add("c", lambda: 3) == 3
    assert cache == {"a": 1, "c": 3}
    cache.put("c", 4)
    assert cache == {"a": 1, "c": 4}


def test_values_that_are_worth_less_go_first():
    cache = LruCache(2, drop_first=lambda value: value is None)
    for key, value in [("real", 1), ("made up", None), ("made up too", None)]:
        cache.put(key, value)
    assert list(cache) == ["real", "made up too"]
