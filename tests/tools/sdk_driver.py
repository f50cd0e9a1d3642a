"""Calls the Python client for a test: a line of JSON in, and `=` and a line of JSON out."""

import dataclasses
import functools
import json
import sys
import types

import porthole


def plain(value):
    if dataclasses.is_dataclass(value):
        return dataclasses.asdict(value)
    if isinstance(value, (bytes, types.GeneratorType)):
        return list(value)
    raise TypeError(value)


client = porthole.Porthole(**json.loads(sys.argv[1]))
for line in sys.stdin:
    name, words, keywords = json.loads(line)
    if "since" in keywords:
        keywords["since"] = porthole.Screenshot(**keywords["since"])
    try:
        answer = {"value": functools.reduce(getattr, name.split("."), client)(*words, **keywords)}
    except (porthole.PortholeError, ValueError) as error:
        answer = {"error": {"name": type(error).__name__, "message": str(error), **vars(error)}}
    print("=" + json.dumps(answer, default=plain), flush=True)
