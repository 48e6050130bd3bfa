"""Turn text into vectors with an ONNX sentence model, on the CPU."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from rememo.core.text import encodable
from rememo.errors import Unavailable
from rememo.store.semantic.model import Model

_MAX_TOKENS = 256
_LONGEST_TOKEN = 16  # characters; spares tokenizing text that the model will never see
_MAX_THREADS = 8
# Time grows with length, and someone waits for a query. Of a long one, its two ends are read.
_QUERY_TOKENS, _QUERY_START, _QUERY_END = 128, 280, 140  # tokens, and characters

_loaded: dict[str, "Embedder"] = {}
_loading = threading.Lock()


def shared(model: Model, identity: str) -> "Embedder":
    """The process's one embedder for the model. A thread that asks during the load waits."""
    with _loading:
        if identity not in _loaded:
            _loaded[identity] = Embedder(model)
        return _loaded[identity]


class Embedder:
    def __init__(self, model: Model) -> None:
        model.require()
        # One prompt is compared with several things, and is embedded once for them all.
        self.embed_query = lru_cache(maxsize=8)(self._embed_ends)
        try:
            self._tokenizer = Tokenizer.from_file(model.tokenizer).compile()
            self._session = _start_session(model)
            self._inputs = [expected.name for expected in self._session.get_inputs()]
            self._embed_one("Is this a sentence model?")
        except Exception as error:  # Neither library has a base class for its errors.
            raise Unavailable(
                f"Could not load the model in {model.folder} ({error}). "
                "Replace its files; if they were downloaded, delete them and run `rememo reindex`."
            ) from error

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit vector for each of one or more texts.

        Each text runs alone: an int8 model scales its activations over the whole batch, so in a
        batch a vector would depend on its neighbours. Threads supply the speed instead.
        """
        with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as threads:
            return np.stack(list(threads.map(self._embed_one, texts)))

    def _embed_ends(self, text: str) -> NDArray[np.float32]:
        if len(text) > _QUERY_START + _QUERY_END:
            text = f"{text[:_QUERY_START]} {text[-_QUERY_END:]}"
        return self._embed_one(text, _QUERY_TOKENS)

    def _embed_one(self, text: str, tokens: int = _MAX_TOKENS) -> NDArray[np.float32]:
        start = encodable(text[: tokens * _LONGEST_TOKEN])
        encoding = self._tokenizer.encode(start, padding=None, truncation=Truncation(tokens))
        offered = {
            "input_ids": encoding.ids,
            "attention_mask": encoding.attention_mask,
            "token_type_ids": encoding.type_ids,
        }
        inputs = {name: np.array([offered[name]], dtype=np.int64) for name in self._inputs}
        # A row for each token, or a single row from a model that pools them itself.
        rows = np.atleast_2d(self._session.run(None, inputs)[0][0])
        vector: NDArray[np.float32] = rows.mean(axis=0, dtype=np.float32)
        vector /= np.linalg.norm(vector) or 1
        return vector


def _start_session(model: Model) -> Any:
    # Official builds report usage to their maker unless told otherwise before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # An arena never gives memory back, and a server lasts.
    options.log_severity_level = 4  # Failures arrive as exceptions.
    return onnxruntime.InferenceSession(
        str(model.weights), options, providers=["CPUExecutionProvider"]
    )
