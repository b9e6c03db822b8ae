"""The Store contract, on both back ends."""

import time
from contextlib import closing

import pytest

from urlrules.storage import redis as redis_store
from urlrules.storage.opening import open_store
from urlrules.storage.store import Batch, Pace, StateError

FREE = Pace(limit=100, delay=0)


@pytest.fixture
def store(state):
    with closing(open_store(state)) as opened:
        yield opened


def push(store, host, *keys, wait=0):
    store.commit(Batch(pushes=[(host, 1, key, wait) for key in keys]))


def claimed(store, pace=FREE, count=100):
    return [claim.key for claim in store.claim(count, pace)[0]]


def test_values_and_counters_outlast_the_process(state):
    values = {f"clé {n}": b'"%d"' % n for n in range(1300)}
    with closing(open_store(state)) as store:
        store.commit(Batch(writes={"urls": values}, counts={"a": 2, "b": 1}))
        store.commit(Batch(writes={"urls": {"clé 0": None}}, counts={"a": 1, "b": -1}))
    del values["clé 0"]
    with closing(open_store(state, create=False)) as store:
        assert store.counters == {"a": 3}
        assert store.read("urls", ["clé 0", *values]) == [None, *values.values()]
        assert sorted(row for chunk in store.scan("urls") for row in chunk) == sorted(
            values.items()
        )


def test_a_state_that_does_not_exist_is_not_made_for_a_reader(state):
    with pytest.raises(StateError, match="holds no crawl"):
        open_store(state, create=False)


def test_hosts_take_turns_within_their_limits(store):
    push(store, "a", "a1", "a2", "a3")
    push(store, "b", "b1", "b2", "b3")
    first, _ = store.claim(3, Pace(2, 0))
    assert [claim.key for claim in first] == ["a1", "b1", "a2"]
    assert claimed(store, Pace(2, 0)) == ["b2"]
    store.commit(Batch(acks=first[:1]))
    assert claimed(store, Pace(2, 0)) == ["a3"]
    store.pace("b", limit=3)
    assert claimed(store, Pace(2, 0)) == ["b3"]


def test_delays_pauses_and_retries_wait(store):
    push(store, "slow", "s1", "s2")
    push(store, "paused", "p1")
    push(store, "retried", "r1", wait=0.5)
    store.pace("slow", delay=60)
    store.pace("paused", pause=120)
    store.pace("paused", pause=0.1)
    claims, wait = store.claim(10, FREE)
    assert [claim.key for claim in claims] == ["s1"]
    time.sleep(wait + 0.01)
    assert claimed(store) == ["r1"]
    store.pace("paused", pause=-1)
    assert claimed(store) == ["p1"]


def test_outbox_gives_the_shallowest_first(store):
    store.commit(Batch(outbox={"deep": 3, "top": 0, "out": 1, "mid": 2}))
    store.commit(Batch(outbox={"out": None}))
    assert store.held(2, 10) == ["top", "mid"]
    assert store.held(float("inf"), 1) == ["top"]


def test_clearing_a_round_keeps_the_other_tables(store):
    store.commit(Batch(writes={"urls": {"k": b"1"}, "pages": {"k": b"2"}}, counts={"a": 1}))
    store.commit(Batch(outbox={"k": 1}))
    push(store, "a", "old")
    store.commit(Batch(clears=("urls",)))
    push(store, "a", "new")
    assert (store.read("urls", ["k"]), store.read("pages", ["k"])) == ([None], [b"2"])
    assert (store.counters, store.held(9, 9), claimed(store)) == ({}, [], ["new"])


def test_what_a_dead_process_claimed_is_lent_again(state, monkeypatch):
    monkeypatch.setattr(redis_store, "LEASE", 0)
    with closing(open_store(state)) as store:
        push(store, "a", "done", "lent", "queued")
        store.commit(Batch(acks=store.claim(2, FREE)[0][:1]))
    with closing(open_store(state)) as store:
        assert [claim.key for claim in store.renew([])] + claimed(store) == ["lent", "queued"]


def test_a_change_made_on_a_stale_reading_is_refused(redis_server):
    one, other = (open_store(f"{redis_server.url}#x") for _ in range(2))
    other.commit(Batch(writes={"urls": {"k": b"1"}}, counts={"a": 1}))
    assert not one.commit(Batch(read=[("urls", "k", None)], counts={"b": 1}))
    assert not one.commit(Batch(read_counters={"a": 0}, counts={"b": 1}))
    assert one.commit(Batch(read=[("urls", "k", b"1")], read_counters={"a": 1}, counts={"b": 1}))
    assert one.counters == {"a": 1, "b": 1}
    assert open_store(f"{redis_server.url}#y").counters == {}
