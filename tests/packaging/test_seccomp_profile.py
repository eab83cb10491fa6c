import json
import sys

from outside import SOURCE, run

SCRIPT = SOURCE / "scripts/seccomp-profile"


def test_io_uring_is_allowed_and_the_rest_is_kept(tmp_path):
    allow_read = {"names": ["read"], "action": "SCMP_ACT_ALLOW"}
    rules = [
        allow_read,
        {"names": ["io_uring_setup", "swapon"], "action": "SCMP_ACT_ERRNO"},
        {"names": ["io_uring_enter"], "action": "SCMP_ACT_ERRNO"},
    ]
    base = tmp_path / "base.json"
    base.write_text(json.dumps({"defaultAction": "SCMP_ACT_ERRNO", "syscalls": rules}))
    calls = ["io_uring_setup", "io_uring_enter", "io_uring_register"]
    assert json.loads(run(sys.executable, SCRIPT, base).stdout) == {
        "defaultAction": "SCMP_ACT_ERRNO",
        "syscalls": [
            allow_read,
            {"names": ["swapon"], "action": "SCMP_ACT_ERRNO"},
            {"names": calls, "action": "SCMP_ACT_ALLOW"},
        ],
    }


def test_another_kind_of_file_is_refused(tmp_path):
    base = tmp_path / "base.json"
    for text in ["<html>", "[]", "{}"]:
        base.write_text(text)
        assert "not a seccomp profile" in run(sys.executable, SCRIPT, base, status=1).stderr
