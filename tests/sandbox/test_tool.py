import os
import socket
import sys
import warnings
from contextlib import suppress

import anyio
import psutil
import pytest

from avbench_async.errors import RequestError, UsageError
from avbench_async.sandbox import check_sandbox, open_sandbox, tool_description
from avbench_async.sandbox.limits import Execution
from avbench_async.sandbox.tool import Sandbox

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


def usable(kind):
    try:
        check_sandbox(kind)
    except UsageError as error:
        if kind == "monty":
            raise
        pytest.skip(str(error))
    return kind


@pytest.fixture(scope="module", params=["monty", "bubblewrap"])
def kind(request):
    return usable(request.param)


@pytest.fixture(scope="module")
def bubblewrap():
    return usable("bubblewrap")


async def run(kind, code, **options):
    async with open_sandbox(kind, **options) as sandbox:
        return await sandbox.run(code)


def sandbox_processes():
    found = []
    for child in psutil.Process().children(recursive=True):
        try:
            if child.status() != psutil.STATUS_ZOMBIE and child.name() in ("monty", "bwrap"):
                found += [child, *child.children(recursive=True)]
        except psutil.NoSuchProcess:
            continue
    return found


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("import math\nprint(f'{20 * math.cos(math.radians(30)):.2f}')", "17.32"),
        ("print('leg 1')\n120 / 1.5  # knots", "leg 1\n80.0"),
        ("wind = '270°'; (wind,\r\n 15);", "('270°', 15)"),
        ("print('\ud800')", "\ufffd"),
        ("0", "0"),
        ("import datetime as d\nprint(d.timedelta(1, hours=2.5, minutes=-0.5))", "1 day, 2:29:30"),
        ("fuel = 3", "The code printed nothing. Use print() to see a value."),
    ],
)
async def test_output_is_what_was_printed_and_the_last_value(kind, code, output):
    assert await run(kind, code) == output


@pytest.mark.parametrize(
    ("code", "parts"),
    [
        ("print('so far')\n1 / 0", ["so far", "line 2", "ZeroDivisionError"]),
        ("def f(:", ["SyntaxError"]),
        ("x = 1\0", ["Error"]),
        ("(" * 5000, ["SyntaxError"]),
        ("raise KeyboardInterrupt", ["KeyboardInterrupt"]),
        ("def f(): f()\nf()", ["RecursionError"]),
        ("x = 'a' * 10**10", ["MemoryError"]),
        ("rows = []\nwhile True: rows.append('a' * 10**7 + str(len(rows)))", ["MemoryError"]),
        ("1\n" * 30_000, ["longer than the limit"]),
    ],
    ids=lambda value: ascii(value)[:30],
)
async def test_a_failure_comes_back_as_text_and_the_next_call_works(kind, code, parts):
    async with open_sandbox(kind) as sandbox:
        output = await sandbox.run(code)
        assert all(part in output for part in parts), output
        assert await sandbox.run("6 * 7") == "42"


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "import time\nwhile True: time.sleep(60)",
        "while True:\n  try:\n    while True: pass\n  except BaseException: pass",
    ],
)
async def test_endless_code_is_stopped(kind, code):
    assert "time limit" in await run(kind, code, time_s=0.3)


async def test_a_value_too_large_to_spell_out_is_stopped(kind):
    code = "a = [1]\nfor _ in range(60): a = [a, a]\na"
    assert "Error" in await run(kind, code, time_s=0.3)


async def test_long_output_keeps_both_ends(kind):
    output = await run(kind, "print('first')\nprint('x' * 100_000)\n'last'")
    assert output.startswith("first") and output.endswith("'last'")
    assert "left out" in output and len(output) < 4100


async def test_endless_output_is_capped(kind):
    assert len(await run(kind, "while True: print('x' * 1000)", time_s=0.5)) < 4100


async def test_the_codes_warnings_are_not_ours(kind):
    with warnings.catch_warnings(record=True, action="always") as seen:
        await run(kind, r"'\d'")
    assert not [warning for warning in seen if "escape" in str(warning.message)]


async def test_files_are_neither_read_nor_written(kind, tmp_path):
    secret, mark = tmp_path / "secret.txt", tmp_path / "mark.txt"
    secret.write_text("hunter2", encoding="utf-8")
    output = await run(kind, f"open({str(secret)!r}).read()")
    assert "Error" in output and "hunter2" not in output
    assert "Error" in await run(kind, f"open({str(mark)!r}, 'w').write('x')")
    assert not mark.exists()


async def test_the_environment_is_hidden(kind, monkeypatch):
    monkeypatch.setenv("DESK_KEY", "hunter2")
    assert "hunter2" not in await run(kind, "import os\nos.getenv('DESK_KEY')")


async def test_a_listener_on_this_machine_is_out_of_reach(kind):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        code = f"import socket\nsocket.create_connection({listener.getsockname()})"
        assert "Error" in await run(kind, code)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


async def test_calls_share_no_state(kind):
    async with open_sandbox(kind) as sandbox:
        await sandbox.run("fuel = 40")
        assert "NameError" in await sandbox.run("fuel")


async def test_calls_at_once_each_get_their_own_output(kind):
    outputs = {}

    async def square(number):
        outputs[number] = await sandbox.run(f"{number} ** 2")

    async with open_sandbox(kind) as sandbox, anyio.create_task_group() as calls:
        for number in range(10):
            calls.start_soon(square, number)
    assert outputs == {number: str(number**2) for number in range(10)}


async def test_cancelling_a_call_ends_its_process(kind):
    async with open_sandbox(kind, time_s=600) as sandbox:
        async with anyio.create_task_group() as calls:
            calls.start_soon(sandbox.run, "while True: pass")
            await anyio.sleep(0.5)
            assert sandbox_processes()
            calls.cancel_scope.cancel()
        with anyio.fail_after(10):
            while sandbox_processes():  # noqa: ASYNC110
                await anyio.sleep(0.02)
        assert await sandbox.run("1 + 1") == "2"


async def test_monty_has_the_modules_that_the_model_is_told_of():
    promised = tool_description("monty").partition("You can import ")[2].partition(".")[0]
    assert await run("monty", f"import {promised.replace(' and', ',')}\n'ok'") == "'ok'"


async def test_bubblewrap_has_numpy_but_not_the_answers(bubblewrap):
    assert await run(bubblewrap, "import numpy\nprint(numpy.linalg.norm([3, 4]))") == "5.0"
    assert "ModuleNotFoundError" in await run(bubblewrap, "import avbench_async")


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import os\nos.fork()", "PermissionError"),
        ("import subprocess, sys\nsubprocess.run([sys.executable, '-V'])", "PermissionError"),
        pytest.param(
            "import os\nos.memfd_create('more')",
            "PermissionError",
            marks=pytest.mark.skipif(not hasattr(os, "memfd_create"), reason="not in this Python"),
        ),
        ("import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))", "ValueError"),
        ("for n in range(40): open(f'part{n}', 'wb').write(bytes(1 << 20))", "No space left"),
        ("open('/scratch', 'w')", "Read-only"),
        ("open('/dev/shm/scratch', 'w')", "Read-only"),
        ("import os\nos._exit(3)", "status 3"),
    ],
)
async def test_bubblewrap_caps_processes_memory_and_scratch_space(bubblewrap, code, error):
    assert error in await run(bubblewrap, code)


async def test_bubblewraps_scratch_space_lasts_one_call(bubblewrap):
    async with open_sandbox(bubblewrap) as sandbox:
        assert await sandbox.run("open('note', 'w').write('abc')") == "3"
        assert "FileNotFoundError" in await sandbox.run("open('note')")


async def test_a_missing_bubblewrap_is_refused_and_nothing_runs(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="monty"):
        check_sandbox("bubblewrap")
    with pytest.raises(UsageError, match="monty"):
        await run("bubblewrap", "1")


@pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
def test_a_bubblewrap_that_cannot_confine_is_refused_with_its_reason(monkeypatch, tmp_path):
    bwrap = tmp_path / "bwrap"
    bwrap.write_text("#!/bin/sh\necho 'No permissions' >&2\nexit 1\n", encoding="utf-8")
    bwrap.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="No permissions"):
        check_sandbox("bubblewrap")


def test_a_missing_monty_binary_gives_the_install_command(monkeypatch, tmp_path):
    monkeypatch.setenv("MONTY_BIN", str(tmp_path / "monty"))
    with pytest.raises(UsageError, match="pip install"):
        check_sandbox("monty")


async def run_while_killed(kind):
    """Run an endless loop, and kill the sandbox in both of its runs."""
    hit = set()

    async def kill_each():
        for _ in range(2):
            while not (new := set(sandbox_processes()) - hit):  # noqa: ASYNC110
                await anyio.sleep(0.02)
            await anyio.sleep(0.2)
            for process in new | set(sandbox_processes()):
                hit.add(process)
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    async with open_sandbox(kind, time_s=60) as sandbox, anyio.create_task_group() as tasks:
        tasks.start_soon(kill_each)
        try:
            return await sandbox.run("while True: pass")
        except RequestError as error:
            return error
        finally:
            tasks.cancel_scope.cancel()


async def test_a_sandbox_that_is_killed_each_time_is_an_error(kind):
    error = await run_while_killed(kind)
    assert (error.cause, "stopped from outside" in str(error)) == ("tool", True)


KILLED = Execution("", "killed", "kill")
TIMED_OUT = Execution("", "TimeoutError", "time")


def scripted(*outcomes):
    left = list(outcomes)

    async def execute(code):
        if isinstance(outcome := left.pop(0), Exception):
            raise outcome
        return outcome

    return Sandbox(execute)


@pytest.mark.parametrize("first", [KILLED, TIMED_OUT])
async def test_code_that_was_killed_or_frozen_once_is_run_again(first):
    assert await scripted(first, Execution("42")).run("6 * 7") == "42"


@pytest.mark.parametrize(
    "outcomes", [(KILLED, TIMED_OUT), (TIMED_OUT, KILLED), (OSError(24, "Too many open files"),)]
)
async def test_a_failure_that_the_code_did_not_cause_twice_is_an_error(outcomes):
    with pytest.raises(RequestError):
        await scripted(*outcomes).run("6 * 7")
