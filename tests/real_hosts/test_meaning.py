"""Recall by meaning in hosts that have only command hooks."""

import pytest

from rig.steps import say
from support.embedding import real_model

# Python runs this at each start. It notes which hooks ran, and which of them loaded the model.
_WITNESS = """
import sys

def note(what):
    with open({log!r}, "a") as log:
        print(what, file=log)

if "hook" in sys.orig_argv:
    note("hook")
    sys.addaudithook(lambda event, args: (event, args[:1]) == LOADING and note("model"))
LOADING = "import", ("onnxruntime",)
"""


@pytest.mark.model
@pytest.mark.parametrize("host", ["gemini", "copilot"], indirect=True)
def test_no_hook_loads_the_model(host, connect, store, sandbox, request):
    store.config_set("semantic.model", str(real_model(request).folder))
    store.remember("Avatars are cached for a day.", when=["my new profile picture does not appear"])
    store.reindex()
    connect(host)
    log = sandbox.root / "hooks.log"
    (sandbox.bin / "sitecustomize.py").write_text(_WITNESS.format(log=str(log)))
    sandbox.env["PYTHONPATH"] = str(sandbox.bin)

    prompt = "I uploaded a different photo of myself but still see the previous one?"
    assert "cached for a day" in host.run(prompt, say("Wait.")).turns[0].memory
    assert set(log.read_text().split()) == {"hook"}
