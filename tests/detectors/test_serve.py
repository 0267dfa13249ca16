"""Finding, importing and running a detector that the user names."""

import pytest

from faultyard.detectors.builtin import BUILTIN
from faultyard.detectors.hosts import open_detector
from faultyard.records.errors import InputError
from faultyard.records.finding import Finding

EMPTY = b'{"id": "c", "spans": []}'


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def answer(spec):
    with open_detector(spec, timeout_s=30) as host:
        return host.detect("c", EMPTY)


@pytest.mark.parametrize("name", BUILTIN)
def test_every_built_in_answers(name):
    assert answer(name).error is None


def test_no_kind_of_print_or_read_touches_the_protocol(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import ctypes, os, sys\n"
        "print('importing')\n"
        "async def detect(recording):\n"
        "    print('python')\n"
        "    ctypes.CDLL(None).write(1, b'C\\n', 2)\n"
        "    os.system('echo child; cat')\n"
        "    return 'state' + sys.stdin.read()\n"
    )
    said = answer("noisy.py:detect")
    assert said.findings == [Finding("state")]
    assert said.stderr == "importing\npython\nC\nchild\n"


@pytest.mark.parametrize("name", ["my detector.py", "json.py", "v1.2/DETECT.PY"])
def test_a_file_saved_on_windows_under_any_name_imports_its_neighbours(tmp_path, name):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.with_name("rules.py").write_text("LABEL = 'tool'")
    code = "import dataclasses, json, rules\n@dataclasses.dataclass\nclass A:\n    a: 'int'\n"
    code += "def detect(recording):\n    return json.loads('[]') + [rules.LABEL]\n"
    path.write_text(code, encoding="utf-8-sig", newline="\r\n")
    assert answer(f"{name}:detect").findings == [Finding("tool")]


@pytest.mark.parametrize(
    ("spec", "code", "message"),
    [
        ("refrence", "", 'did you mean "reference"'),
        ("d.py", "", "as in d.py:detect"),
        ("absent.py:detect", "", "there is no file"),
        ("absent:detect", "", "No module named 'absent'"),
        ("d.py:detcet", "def detect(r): pass", 'did you mean "detect"'),
        ("d.py:detect", "def detect(:", "SyntaxError"),
        ("d.py:detect", "import absent", "install it"),
        ("d.py:detect", "raise SystemExit", "__main__"),
        ("d.py:detect", "import os; os._exit(4)", "status 4"),
        ("d.py:detect", "detect = 3", "not a function"),
        ("d.py:detect", "def detect(): pass", "one argument"),
        ("cmd:", "", "give a command"),
        ("cmd:no-such-program", "", "cannot find a program"),
        ("cmd:./d.py", "", "make it executable"),
        ("cmd:cat 'open", "", "quoting"),
        ("cmd:cat | cat", "", "cmd:sh -c 'cat . cat'"),
    ],
)
def test_a_detector_that_cannot_load_is_bad_input(tmp_path, spec, code, message):
    (tmp_path / "d.py").write_text(code)
    with pytest.raises(InputError, match=message):
        open_detector(spec, timeout_s=30)


def test_a_script_with_windows_line_ends_names_the_cause(tmp_path):
    script = tmp_path / "detect.sh"
    script.write_bytes(b"#!/bin/sh\r\ncat\r\n")
    script.chmod(0o755)
    with pytest.raises(InputError, match="LF line ends"):
        open_detector("cmd:./detect.sh", timeout_s=30)
