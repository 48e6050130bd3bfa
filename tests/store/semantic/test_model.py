import shutil
import subprocess
import sys

import pytest

from rememo.errors import Unavailable
from rememo.store.semantic.model import DEFAULT_MODEL, Model, is_installed
from rememo.store.semantic.vectors import VectorCache


def test_asking_about_the_extra_loads_none_of_it(tmp_path):
    program = (
        "import pathlib, sys; from rememo.store.semantic.model import *; is_installed();"
        "assert not Model(DEFAULT_MODEL, pathlib.Path(sys.argv[1])).is_on_disk();"
        "assert not {'numpy', 'onnxruntime', 'tokenizers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)


def test_a_missing_extra_is_named(tmp_path, monkeypatch, request):
    is_installed.cache_clear()
    request.addfinalizer(is_installed.cache_clear)
    for package in ("onnxruntime", "tokenizers"):
        monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(Unavailable, match=r"\[semantic\]"):
        Model(DEFAULT_MODEL, tmp_path).fetch()


def test_a_missing_model_is_not_downloaded_unasked(tmp_path):
    with pytest.raises(Unavailable, match="rememo reindex"):
        VectorCache(tmp_path / "vectors.db", Model(DEFAULT_MODEL, tmp_path))
    assert not list(tmp_path.iterdir())


def test_a_failed_download_names_the_way_out(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    program = (
        "import pathlib, sys; from rememo.store.semantic.model import *;"
        "Model(DEFAULT_MODEL, pathlib.Path(sys.argv[1])).fetch()"
    )
    command = [sys.executable, "-c", program, tmp_path]
    failed = subprocess.run(command, capture_output=True, check=False)
    assert b"Unavailable: Could not download" in failed.stderr


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(Unavailable, match="holds no model"):
        Model(str(tmp_path), tmp_path).fetch()


def test_damaged_files_are_reported(tmp_path):
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_bytes(b"garbage")
    vectors = VectorCache(tmp_path / "vectors.db", Model(str(tmp_path), tmp_path))
    with pytest.raises(Unavailable, match="Could not load"):
        vectors.update(["text"], lambda _: {"text": ["text"]})


@pytest.mark.model
def test_vectors_belong_to_a_model_s_content_not_its_place(model, tmp_path):
    shutil.copy(model.tokenizer, tmp_path)
    shutil.copy(model.weights, tmp_path / "model.onnx")
    copy = Model(str(tmp_path), tmp_path)
    VectorCache(tmp_path / "vectors.db", model).update(["a"], lambda _: {"a": ["retry"]})
    assert VectorCache(tmp_path / "vectors.db", copy).nearest("retry", 1)[0][0] == "a"

    copy.tokenizer.write_bytes(copy.tokenizer.read_bytes() + b"\n")
    assert VectorCache(tmp_path / "vectors.db", copy).nearest("retry", 1) == []
