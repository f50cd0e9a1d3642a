"""Runs one set of tests against Porthole and against AsyncPorthole."""

import asyncio
import contextlib
import inspect
import sys
import unittest

import porthole


class ClientTest(unittest.IsolatedAsyncioTestCase):
    client_class = porthole.AsyncPorthole

    async def asyncSetUp(self):
        asyncio.get_running_loop().set_debug(False)  # which would take most of the time

    @contextlib.contextmanager
    def fails(self, kind, code):
        """Expects exactly that class and code, and gives a context whose `exception` is it."""
        with self.assertRaises(kind) as caught:
            yield caught
        self.assertEqual((type(caught.exception), caught.exception.code), (kind, code))


def with_both_clients(tests):
    """Adds a twin of a ClientTest that uses Porthole. Its tests await through `done`."""
    members = {"client_class": porthole.Porthole, "__module__": tests.__module__}
    twin = type(f"Blocking{tests.__name__}", (tests,), members)
    setattr(sys.modules[tests.__module__], twin.__name__, twin)
    return tests


async def done(value):
    """What a call of either client gives."""
    return await value if inspect.isawaitable(value) else value


async def each(items):
    """Iterates over an iterator of either client."""
    if hasattr(items, "__aiter__"):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item


async def until(condition):
    for _ in range(6000):
        if await done(condition()):
            return
        await asyncio.sleep(0.005)
    raise AssertionError("timed out waiting for a condition")
