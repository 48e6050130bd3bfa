"""Turn text into vectors with an ONNX sentence model, on the CPU."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rememo.core.text import encodable
from rememo.errors import Unavailable
from rememo.store.semantic.model import Model

_Vector = NDArray[np.float32]
_MAX_TOKENS = 256
_LONGEST_TOKEN = 16  # characters; spares tokenizing text that the model will never see
_MAX_THREADS = 8
# Time grows with length, and someone waits for a query. Of a long one, its two ends are read.
_QUERY_TOKENS, _QUERY_START, _QUERY_END = 128, 280, 140  # tokens, and characters

_loaded: dict[str, "_Encoder"] = {}  # by the model's identity
_loading, _querying = threading.Lock(), threading.Lock()


class Embedder(NamedTuple):
    folder: str  # the model's, absolute
    identity: str

    def embed(self, texts: Sequence[str], tokens: int = _MAX_TOKENS) -> list[_Vector]:
        """One unit vector for each of one or more texts. The process keeps the model.

        Each text runs alone: an int8 model scales its activations over the whole batch, so in a
        batch a vector would depend on its neighbours. Threads supply the speed instead.
        """
        with _loading:
            if self.identity not in _loaded:
                _loaded[self.identity] = _Encoder(Model(self.folder, Path()))
        encode = partial(_loaded[self.identity].encode, tokens=tokens)
        if len(texts) == 1:
            return [encode(texts[0])]
        with ThreadPoolExecutor(min(_MAX_THREADS, os.cpu_count() or 1)) as threads:
            return list(threads.map(encode, texts))

    def embed_query(self, text: str) -> _Vector:
        if len(text) > _QUERY_START + _QUERY_END:
            text = f"{text[:_QUERY_START]} {text[-_QUERY_END:]}"
        with _querying:  # If `anticipate` is at work on it, that is waited for.
            return _query_vector(self, text)

    def anticipate(self, text: str) -> None:
        """Embed a query on another core, if the model is loaded, while words are searched."""
        if self.identity in _loaded:
            threading.Thread(target=self.embed_query, args=[text]).start()


@lru_cache(maxsize=8)  # One prompt is compared with several things, and is embedded once.
def _query_vector(embedder: Embedder, text: str) -> _Vector:
    return embedder.embed([text], _QUERY_TOKENS)[0]


class _Encoder:
    def __init__(self, model: Model) -> None:
        from tokenizers import Tokenizer

        try:
            self._tokenizer = Tokenizer.from_file(model.tokenizer).compile()
            self._session = _start_session(model)
            self._inputs = [expected.name for expected in self._session.get_inputs()]
            self.encode("Is this a sentence model?", _MAX_TOKENS)
        except Exception as error:  # Neither library has a base class for its errors.
            raise Unavailable(
                f"Could not load the model in {model.folder} ({error}). "
                "Replace its files; if they were downloaded, delete them and run `rememo reindex`."
            ) from error

    def encode(self, text: str, tokens: int) -> _Vector:
        from tokenizers import Truncation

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
        vector: _Vector = rows.mean(axis=0, dtype=np.float32)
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
