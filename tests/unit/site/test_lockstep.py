"""Pages that are parsed in step."""

import asyncio
import gc
import weakref
from contextlib import suppress

import pytest

from urlrules.errors import TooLarge
from urlrules.site.lockstep import Lockstep


def steps(name, taken, count=2, error=None):
    for _ in range(count):
        taken.append(name)
        yield
    if error:
        raise error
    return name


def test_small_pages_take_each_step_together_and_a_large_one_goes_alone():
    async def work():
        lockstep, taken, sizes = Lockstep(), [], {"a": 9, "b": 9, "c": 10**7, "d": 9, "e": 9}
        parsed = [lockstep.parse(steps(name, taken), size) for name, size in sizes.items()]
        assert await asyncio.gather(*parsed) == list(sizes)
        assert "".join(taken) == "ababccdede"
        assert await lockstep.parse(steps("later", taken), 9) == "later"

    asyncio.run(work())


def test_after_pages_that_came_together_the_next_few_turns_are_waited_for():
    async def order_of_steps(lockstep):
        first = lockstep.parse(steps("a", taken := []), 9)
        for _ in range(4):
            await asyncio.sleep(0)
        await asyncio.gather(first, lockstep.parse(steps("b", taken), 9))
        return "".join(taken)

    async def work():
        lockstep = Lockstep()
        assert await order_of_steps(lockstep) == "aabb"
        await asyncio.gather(*(lockstep.parse(steps(name, []), 9) for name in "ab"))
        assert await order_of_steps(lockstep) == "abab"

    asyncio.run(work())


def test_a_page_that_fails_or_is_called_off_harms_no_other():
    async def work():
        lockstep, taken = Lockstep(), []
        failing = lockstep.parse(steps("a", taken, 1, TooLarge("It is.")), 9)
        lockstep.parse(steps("b", taken), 9).cancel()
        assert await lockstep.parse(steps("c", taken, 3), 9) == "c"
        with pytest.raises(TooLarge):
            await failing
        assert "".join(taken) == "accc"

    asyncio.run(work())


def test_a_failure_leaves_nothing_for_the_garbage_collector():
    """It runs seldom, and Scrapy sends no request while too many responses are alive."""

    class Response:
        pass

    async def read(response):
        def refused(tree):
            yield
            raise TooLarge("It is.")

        await Lockstep().parse(refused(response), 9)

    async def work():
        alive = weakref.ref(response := Response())
        with suppress(TooLarge):
            await read(response)
        del response
        await asyncio.sleep(0)
        assert alive() is None

    gc.disable()
    try:
        asyncio.run(work())
    finally:
        gc.enable()
