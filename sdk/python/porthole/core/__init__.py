"""Every call, written once as a coroutine.

AsyncPorthole runs these on asyncio. Porthole runs them with a Runtime that blocks, so they must
wait only through the Runtime. The async handles, which follow in a task, are the exception.
"""
