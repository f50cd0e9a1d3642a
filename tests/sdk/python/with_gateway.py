"""Both Python clients against a real gateway. tests/e2e/client-sandbox.test.mjs runs this.

That test plays the person: it acts on each line that `person` prints, and answers with a line.
"""

import getpass
import hashlib
import os
import pathlib
import tempfile
import tracemalloc
import unittest

import porthole
from both_clients import ClientTest, done, each, until, with_both_clients

ROOT = os.environ["FILES_ROOT"]
LONG = "".join(f"{n}\n" for n in range(1, 400_001))
MIB = 1024 * 1024


def person(action):
    print(f"person: {action}", flush=True)
    input()


@with_both_clients
class WithGateway(ClientTest):
    def setUp(self):
        self.client = self.client_class(human_timeout_s=0)
        self.folder = pathlib.Path(tempfile.mkdtemp(dir=ROOT))
        self.here = self.folder.name

    async def test_runs_commands(self):
        run = self.client.commands.run
        seen = []
        script = 'seq 400000; echo "$A $PWD" >&2'
        running = run(script, None, {"A": "é"}, getpass.getuser(), self.here, seen.append)
        result = await done(running)
        self.assertTrue(result.stdout == "".join(seen) == LONG)
        self.assertEqual((result.stderr, result.truncated), (f"é {self.folder}\n", False))

        with self.fails(porthole.CommandExitException, "command_exited") as caught:
            await done(run(["sh", "-c", "echo no >&2; exit 3"]))
        self.assertEqual((caught.exception.exit_code, caught.exception.stderr), (3, "no\n"))
        with self.fails(porthole.TimeoutException, "command_timeout"):
            await done(run(["sleep", "600"], timeout=0.05))
        with self.fails(porthole.InvalidArgumentException, "command_failed"):
            await done(run("true", cwd="missing"))

    async def test_handles(self):
        commands = self.client.commands
        cat = await done(commands.run(["cat"], background=True, stdin=True))
        await done(cat.send_stdin("a"))
        await done(commands.send_stdin(cat.pid, "é".encode()))
        self.assertEqual([(p.pid, p.cmd) for p in await done(commands.list())], [(cat.pid, "cat")])
        second = await done(commands.connect(cat.pid, timeout=0.05))
        with self.fails(porthole.TimeoutException, "follow_timeout"):
            await done(second.wait())
        await done(cat.close_stdin())
        self.assertEqual([(await done(h.wait())).stdout for h in (cat, second)], ["aé", "aé"])
        with self.fails(porthole.NotFoundException, "command_not_found"):
            await done(cat.send_stdin("late"))

        sleep = await done(commands.run(["sleep", "600"], background=True))
        kills = [await done(sleep.kill()), await done(commands.kill(sleep.pid))]
        with self.fails(porthole.CommandExitException, "command_exited"):
            await done(sleep.wait())
        self.assertEqual((kills, sleep.exit_code), ([True, False], -1))

        script = ["sh", "-c", "seq 400000; touch ended"]
        alone = await done(commands.run(script, background=True, cwd=self.here))
        await done(alone.disconnect())
        await until((self.folder / "ended").exists)
        with self.assertWarnsRegex(UserWarning, "hold_output"):
            result = await done(alone.wait())
        self.assertTrue(result.truncated and result.stdout.endswith(LONG[-MIB // 2:]))

    async def test_files_of_any_name(self):
        files = self.client.files
        for name in ("a +%41&#?=;\\..", "é\n\r😀", "\udcff"):
            path = f"{self.here}/{name}/{name}"
            for text in ("first", name.encode("utf-8", "replace").decode()):
                written = await done(files.write(path, text))
                self.assertEqual((written.name, written.path), (name, f"{ROOT}/{path}"))
                self.assertEqual(await done(files.read(path)), text)
            moved = await done(files.rename(path, f"{path}2"))
            self.assertEqual(os.listdir(self.folder / name), [f"{name}2"])
            listed = await done(files.list(f"~/{self.here}", depth=2))
            self.assertEqual([e.type.value for e in listed], ["dir", "file"])
            self.assertEqual(listed[1], moved)
            for _ in range(2):
                await done(files.remove(listed[0].path))
            self.assertFalse(await done(files.exists(path)))

        made = [await done(files.make_dir(self.folder / "d")) for _ in range(2)]
        self.assertEqual(made, [True, False])
        await done(files.write_files([{"path": self.folder / "empty", "data": b""}]))
        self.assertEqual(await done(files.read(self.folder / "empty", "bytes")), b"")
        with self.fails(porthole.InvalidArgumentException, "file_exists"):
            await done(files.write(self.folder / "empty", bytes(MIB), overwrite=False))
        with self.fails(porthole.FileNotFoundException, "file_not_found"):
            await done(files.read("missing"))
        with self.fails(porthole.InvalidArgumentException, "not_a_file"):
            await done(files.read(self.here))

    async def test_a_link_can_allow_files(self):
        self.assertTrue((await done(self.client.links.create("control", files=True))).files)

    async def test_streams_in_bounded_memory(self):
        source, received = self.folder / "source", hashlib.sha1()
        source.write_bytes(os.urandom(MIB + 1) * 16)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        with source.open("rb") as file:
            await done(self.client.files.write(self.folder / "copy", file))
        async for part in each(await done(self.client.files.read(self.folder / "copy", "stream"))):
            received.update(part)
        self.assertLess(tracemalloc.get_traced_memory()[1], 4 * MIB)
        self.assertEqual(received.digest(), hashlib.sha1(source.read_bytes()).digest())

    async def test_a_private_turn_loses_nothing(self):
        files = self.client.files
        with (self.folder / "big").open("wb") as file:
            file.truncate(1024 * MIB)
        download = await done(files.read(self.folder / "big", "stream"))

        def take_over(text):
            if text == "ready":
                person("take_over")
                (self.folder / "go").touch()

        script = "printf ready; until [ -e go ]; do sleep 0.01; done; seq 400000"
        with self.fails(porthole.HumanInControl, "human_in_control") as caught:
            await done(self.client.commands.run(script, cwd=self.here, on_stdout=take_over))
        with self.fails(porthole.PortholeError, "cut_short"):
            async for _ in each(download):
                pass
        with self.fails(porthole.HumanInControl, "human_in_control"):
            await done(files.write(self.folder / "refused", bytes(8 * MIB)))
        person("done")
        self.assertTrue((await done(caught.exception.handle.wait())).stdout == f"ready{LONG}")


if __name__ == "__main__":
    unittest.main()
