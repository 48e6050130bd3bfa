"""Where an embedding model's files are, and the only code that downloads them."""

import os
import re
from functools import cache
from pathlib import Path

from rememo.errors import Unavailable

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

# A later push to the hub must not change what new installs get.
_REVISIONS = {DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9"}
_PACKAGES = ("onnxruntime", "tokenizers", "numpy", "huggingface_hub")
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_ENGLISH_TOKENIZER = 2_500_000  # bytes, at most
_SAMPLE_BYTES = 1024 * 1024


@cache
def is_installed() -> bool:
    from importlib.util import find_spec

    return all(find_spec(package) for package in _PACKAGES)


def what_is_missing() -> str:
    """Where onnxruntime has no wheel, the extra installs all of its packages but that one."""
    from importlib.util import find_spec

    if [package for package in _PACKAGES if not find_spec(package)] == ["onnxruntime"]:
        return "onnxruntime has no build for this Python on this system; it has one for Python 3.13"
    return "the [semantic] extra is not installed"


class Model:
    """`name` is a hub's `owner/model`, kept under `downloads`, or else the path of a folder."""

    def __init__(self, name: str, downloads: Path) -> None:
        self.name = name
        # Decided by spelling alone, so that a repository cannot supply a folder of that name.
        self._is_from_hub = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) is not None
        if self._is_from_hub:
            self.folder = downloads / name.replace("/", "--")
        else:
            self.folder = Path(os.path.expanduser(name))

    @property
    def tokenizer(self) -> Path:
        return self.folder / _TOKENIZER

    @property
    def weights(self) -> Path:
        choices = (self.folder / name for name in _WEIGHTS)
        return next(filter(Path.is_file, choices), None) or self.folder / _WEIGHTS[0]

    def is_on_disk(self) -> bool:
        return self.tokenizer.is_file() and self.weights.is_file()

    def is_multilingual(self) -> bool:
        """Judged by the size of the vocabulary, which for many languages is ten times as large."""
        return self.tokenizer.stat().st_size > _ENGLISH_TOKENIZER

    def require(self) -> None:
        """Raise Unavailable, with the way out, unless the model can be loaded."""
        _require_extra()
        if self.is_on_disk():
            return
        if self._is_from_hub:
            raise Unavailable(f"The model {self.name} is not downloaded. Run `rememo reindex`.")
        raise Unavailable(
            f"{self.folder} holds no model. Choose a folder with {_TOKENIZER} and model.onnx, "
            f"or a hub name such as {DEFAULT_MODEL}."
        )

    def identity(self) -> str:
        """A digest that changes with the weights, but not with a move or a second download."""
        import hashlib

        sample = hashlib.blake2b(digest_size=8)
        for path in (self.tokenizer, self.weights):
            size = path.stat().st_size
            with path.open("rb") as file:
                file.seek(max(0, size - _SAMPLE_BYTES) // 2)
                sample.update(b"%d:" % size + file.read(_SAMPLE_BYTES))
        return sample.hexdigest()

    def fetch(self) -> None:
        """Download the model unless it is here already."""
        _require_extra()
        if self._is_from_hub and not self.is_on_disk():
            self._download([_TOKENIZER])
            self._download([name for name in _WEIGHTS if name.startswith("onnx/")])
        self.require()

    def _download(self, alternatives: list[str]) -> None:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # It would print each retry.
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError

        for filename in alternatives:
            try:
                revision = _REVISIONS.get(self.name)
                hf_hub_download(self.name, filename, revision=revision, local_dir=self.folder)
            except RemoteEntryNotFoundError:
                continue
            except Exception as error:  # The hub's and its HTTP client's errors share no base.
                raise Unavailable(
                    f"Could not download {self.name} ({error}). Check the name and the network, "
                    "then run `rememo reindex` again, or choose a folder that holds the model."
                ) from error
            return
        raise Unavailable(
            f"{self.name} has no {' or '.join(alternatives)}. "
            f"Choose a model in ONNX format, such as {DEFAULT_MODEL}."
        )


def _require_extra() -> None:
    if not is_installed():
        raise Unavailable(f"There is no search by meaning: {what_is_missing()}.")
