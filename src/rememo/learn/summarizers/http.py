"""One JSON request, retried as the OpenAI and Anthropic APIs ask their clients to."""

import json
import re
import time
from contextlib import suppress
from typing import Any, NamedTuple

import httpx2

from rememo.core import clock
from rememo.core.format.json_values import objects_in, text_in, value_at
from rememo.errors import Unavailable
from rememo.learn.summarizers.setup import LONGEST_ANSWER, Refused
from rememo.store.state.queue import Hopeless, Postponed

_RETRIES = 2
_FIRST_PAUSE = 0.5  # seconds, doubling
_LONGEST_PAUSE = 60  # seconds; a longer wait postpones the job
_OUT_OF_MONEY = ("insufficient_quota", "credit_balance_exhausted", "spend_limit", "usage_limit")
# OpenAI's and Azure's codes. Anthropic has none, and says "blocked by content filtering policy".
_FILTERED = re.compile(r"content[_ ]filter|policy_violation|invalid_prompt|(?:bio|cyber)_policy")
_TRANSIENT_ERRORS = {
    "rate_limit": 429,
    "overloaded": 529,
    "api_error": 500,
    "server_error": 500,
    "timeout": 504,
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Reply(NamedTuple):
    status: int  # 0 if the server was not reached
    headers: httpx2.Headers
    text: str


def post(address: httpx2.URL, headers: dict[str, str], body: dict[str, Any], seconds: int) -> Any:
    """Returns the JSON of the reply. `seconds` is for all the tries together."""
    give_up, pause = time.monotonic() + seconds, _FIRST_PAUSE
    where = address.netloc.decode()  # without any password or query
    for retries_left in range(_RETRIES, -1, -1):
        reply = _send(address, headers, body, give_up)
        outcome = f"answered {reply.status}" if reply.status else "failed"
        if reply.status == 200:
            try:
                answer = json.loads(reply.text)
            except (ValueError, RecursionError):
                raise Unavailable(
                    f"{where} did not answer with JSON. Check summarizer.url."
                ) from None
            if not (error := _error_in(answer)):
                return answer
            reply, outcome = reply._replace(status=_status_of(error)), "answered with an error"
        problem = f"{where} {outcome}: {_message(reply.text)}"
        if not _is_transient(reply):
            raise Refused(problem) if _FILTERED.search(reply.text) else Hopeless(problem)
        asked = _asked_pause(reply.headers)
        wait = asked or pause
        if not retries_left or wait > min(_LONGEST_PAUSE, give_up - time.monotonic()):
            break
        time.sleep(wait)
        pause *= 2
    if asked and (retries_left or asked > _LONGEST_PAUSE):
        raise Postponed(problem, time.time() + min(asked, clock.DAY))
    raise Unavailable(problem)


def endpoint(url: str, path: str) -> httpx2.URL:
    """The URL with `path` appended, unless the user has written that part already."""
    with suppress(httpx2.InvalidURL):
        if (address := httpx2.URL(url.strip())).scheme in ("http", "https") and address.host:
            base, mark, query = address.raw_path.decode().partition("?")
            base = base.rstrip("/").removesuffix(path)
            base = base.removesuffix("/v1") if path.startswith("/v1/") else base
            return address.copy_with(raw_path=f"{base}{path}{mark}{query}".encode())
    raise Hopeless("summarizer.url is no HTTP address, such as http://localhost:11434/v1.")


def _send(url: httpx2.URL, headers: dict[str, str], body: dict[str, Any], give_up: float) -> _Reply:
    """One try. Redirects are not followed, and a local model is never reached through a proxy."""
    client = httpx2.Client(
        timeout=max(give_up - time.monotonic(), 0.1), trust_env=url.host not in _LOOPBACK
    )
    content = b""
    try:
        with client, client.stream("POST", url, headers=headers, json=body) as response:
            for part in response.iter_bytes():
                if len(content := content + part) > LONGEST_ANSWER:
                    raise Unavailable(f"The summarizer sent over {LONGEST_ANSWER:,} bytes.")
                if time.monotonic() > give_up:  # The client's timeout is for each read.
                    raise httpx2.ReadTimeout("")
    except httpx2.TimeoutException:
        return _Reply(0, httpx2.Headers(), "no answer in time (summarizer.timeout).")
    except httpx2.RequestError as error:
        return _Reply(0, httpx2.Headers(), f"{error}. Is it running?")
    return _Reply(response.status_code, response.headers, content.decode(errors="replace"))


def _is_transient(reply: _Reply) -> bool:
    if reply.status == 429 and any(code in reply.text for code in _OUT_OF_MONEY):
        return False
    if (advice := reply.headers.get("x-should-retry")) in ("true", "false"):
        return bool(advice == "true")
    return reply.status in (0, 408, 409, 429) or reply.status >= 500


def _asked_pause(headers: httpx2.Headers) -> float:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    return 0


def _message(text: str) -> str:
    with suppress(ValueError, RecursionError):
        if error := _error_in(json.loads(text)):
            return text_in(error, "message") or str(error)
    return text or "no reason given."


def _error_in(answer: object) -> object:
    """The error in a reply. A gateway that has sent its 200 puts it in the body or a choice."""
    if isinstance(answer, list) and answer:  # Gemini's errors come in a list.
        answer = answer[0]
    if value_at(answer, "object") == "error":  # vLLM's have no wrapper.
        return answer
    choices = objects_in(value_at(answer, "choices"))
    return value_at(answer, "error") or (choices and choices[0].get("error"))


def _status_of(error: object) -> int:
    """The HTTP status that the error would have come with."""
    code = str(value_at(error, "code"))
    if re.fullmatch(r"[45]\d\d", code):
        return int(code)
    kinds = f"{code} {value_at(error, 'type')}"
    return next((status for kind, status in _TRANSIENT_ERRORS.items() if kind in kinds), 400)
